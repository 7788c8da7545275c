//! What a database error means to a caller.

use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::sqlx::mysql::MySqlDatabaseError;
use sea_orm::{DbErr, RuntimeErr, SqlErr, SqlxError};

use crate::domain::{Code, Error, Moment};

const MYSQL_DEADLOCK: u16 = 1213;

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        match (driver_error(&error), &error) {
            (Some(cause), _) if is_deadlock(cause) => Code::Contended.because("other writes got in the way; try again"),
            (Some(SqlxError::ColumnDecode { .. } | SqlxError::ColumnNotFound(_)), _) => Error::internal(error),
            (Some(_), _) | (None, DbErr::ConnectionAcquire(_) | DbErr::Conn(_)) => {
                log_sparingly(&error);
                Code::Unavailable.because("the database is unavailable; try again")
            }
            (None, _) => Error::internal(error),
        }
    }
}

pub fn is_duplicate(error: &DbErr) -> bool {
    matches!(error.sql_err(), Some(SqlErr::UniqueConstraintViolation(_)))
}

pub fn driver_error(error: &DbErr) -> Option<&SqlxError> {
    let (DbErr::Conn(cause) | DbErr::Exec(cause) | DbErr::Query(cause)) = error else { return None };
    let RuntimeErr::SqlxError(cause) = cause else { return None };
    Some(cause)
}

pub fn mysql_number(error: &SqlxError) -> Option<u16> {
    Some(error.as_database_error()?.try_downcast_ref::<MySqlDatabaseError>()?.number())
}

fn is_deadlock(error: &SqlxError) -> bool {
    mysql_number(error) == Some(MYSQL_DEADLOCK)
}

/// In an outage every statement fails alike, and one line a second says as much as a thousand.
fn log_sparingly(error: &DbErr) {
    static LAST: Mutex<Option<Moment>> = Mutex::new(None);
    let mut last = LAST.lock();
    if last.is_none_or(|at| at.elapsed() >= Duration::from_secs(1)) {
        *last = Some(Moment::now());
        tracing::warn!(%error, "a statement failed");
    }
}
