//! The memory and disk that requests in flight may take. Tenants take turns, by the size of what
//! they ask for.
//!
//! A request takes from the allowances in the order of `Allowance`, and never holds two parts of
//! one. So no requests can wait for each other in a circle.

use std::time::Duration;

use actix_web::web::Data;
use actix_web::{HttpMessage, HttpRequest};
use strum::{EnumCount, VariantArray};

use super::caller::Caller;
use crate::domain::limits::FILE_BYTES;
use crate::domain::{Error, ErrorCode, Result, TenantId};
use crate::fairness::{FairSemaphore, NoPermit, Permit};

const MB: usize = 1 << 20;

#[derive(Clone, Copy, EnumCount, VariantArray)]
pub enum Allowance {
    /// Disk: the temporary files of uploads, which take no memory while they arrive or wait.
    Uploads,
    /// Memory: JSON bodies, and what they are parsed into.
    Bodies,
    /// Memory: unpacking a workbook, an import's rows, and writing a workbook.
    Files,
    /// Memory: long answers, from when they are made until the client has taken them.
    Answers,
}

struct Terms {
    total: usize,
    /// No request is charged more, so that the largest leaves room for another tenant.
    most: usize,
    wait: Duration,
    spent_on: &'static str,
}

impl Allowance {
    fn terms(self) -> Terms {
        let (total, most, wait_secs, spent_on) = match self {
            Self::Uploads => (16 * FILE_BYTES, FILE_BYTES, 120, "uploads"),
            Self::Bodies => (32 * MB, 4 * MB, 30, "large requests"),
            Self::Files => (320 * MB, 256 * MB, 120, "imports and exports"),
            Self::Answers => (64 * MB, 14 * MB, 30, "long answers"),
        };
        Terms {
            total,
            most,
            wait: Duration::from_secs(wait_secs),
            spent_on,
        }
    }
}

/// A tenant's reads and writes queue apart, so that its downloads do not hold up its devices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spender {
    tenant: TenantId,
    is_reading: bool,
}

pub struct Allowances([FairSemaphore<Spender>; Allowance::COUNT]);

/// Counts until it is dropped.
pub type Reserved = Permit<Spender>;

impl Default for Allowances {
    fn default() -> Self {
        Self(std::array::from_fn(|place| {
            FairSemaphore::new(Allowance::VARIANTS[place].terms().total)
        }))
    }
}

pub async fn reserve(
    request: &HttpRequest,
    allowance: Allowance,
    bytes: usize,
) -> Result<Reserved> {
    reserve_within(request, allowance, bytes, allowance.terms().wait).await
}

/// For memory that is already in use, where waiting would not help.
pub async fn reserve_at_once(
    request: &HttpRequest,
    allowance: Allowance,
    bytes: usize,
) -> Result<Reserved> {
    reserve_within(request, allowance, bytes, Duration::ZERO).await
}

async fn reserve_within(
    request: &HttpRequest,
    allowance: Allowance,
    bytes: usize,
    wait: Duration,
) -> Result<Reserved> {
    let allowances = request
        .app_data::<Data<Allowances>>()
        .ok_or_else(|| Error::internal("memory is not being counted"))?;
    let tenant = request
        .extensions()
        .get::<Caller>()
        .map_or(TenantId::NOBODY, |caller| caller.grant.tenant);
    let spender = Spender {
        tenant,
        is_reading: request.method().is_safe(),
    };
    let Terms { most, spent_on, .. } = allowance.terms();
    let permit = allowances.0[allowance as usize]
        .acquire_many(spender, bytes.min(most), wait)
        .await;
    permit.map_err(|NoPermit| {
        ErrorCode::Unavailable.because(format!("too many {spent_on} are under way; try again"))
    })
}
