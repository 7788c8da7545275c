//! The memory that requests in flight may take. Tenants take turns at it, by the size of what they ask for.

use std::time::Duration;

use actix_web::web::Data;
use actix_web::{HttpMessage, HttpRequest};

use super::caller::Caller;
use crate::domain::{Code, Error, Result, TenantId};
use crate::fairness::{FairSemaphore, NoPermit, Permit};

const MB: usize = 1 << 20;
/// A longer file goes on as a `LargeUpload`, so that two of those cannot keep every tenant's ordinary files waiting.
pub const ORDINARY_UPLOAD_BYTES: usize = 32 * MB;

/// Each has its own part, so that none can crowd out another, and no request waits for what it holds itself.
#[derive(Clone, Copy)]
pub enum Use {
    /// A JSON body, and what it is parsed into.
    Body,
    /// The results of a batch of movements.
    Batch,
    /// A file, until it has been parsed.
    Upload,
    /// The same, once it has passed `ORDINARY_UPLOAD_BYTES`.
    LargeUpload,
    /// What the process that unpacks a workbook may take, and the text that comes of it.
    Workbook,
    /// A file's rows, until they are stored.
    Import,
    /// An exported workbook, until it has been written.
    Export,
    /// An answer, until the client has taken it.
    Answer,
}

struct Part {
    bytes: usize,
    /// No request is charged more, so that the largest leaves room for another tenant.
    most: usize,
    wait: Duration,
    too_many: &'static str,
}

impl Use {
    const ALL: [Self; 8] = [
        Self::Body,
        Self::Batch,
        Self::Upload,
        Self::LargeUpload,
        Self::Workbook,
        Self::Import,
        Self::Export,
        Self::Answer,
    ];

    fn part(self) -> Part {
        let (bytes, most, wait_secs, too_many) = match self {
            Self::Body => (32 * MB, 4 * MB, 30, "large requests"),
            Self::Batch => (32 * MB, 14 * MB, 30, "batches"),
            Self::Upload => (96 * MB, ORDINARY_UPLOAD_BYTES, 120, "uploads"),
            Self::LargeUpload => (128 * MB, 128 * MB, 120, "large uploads"),
            Self::Workbook => (256 * MB, 192 * MB, 120, "workbooks"),
            Self::Import => (240 * MB, 220 * MB, 120, "imports"),
            Self::Export => (64 * MB, 16 * MB, 120, "exports of workbooks"),
            Self::Answer => (32 * MB, 12 * MB, 0, "unread answers"),
        };
        Part {
            bytes,
            most,
            wait: Duration::from_secs(wait_secs),
            too_many,
        }
    }
}

pub struct Memory([FairSemaphore<TenantId>; Use::ALL.len()]);

/// Counts until it is dropped.
pub type Reserved = Permit<TenantId>;

impl Default for Memory {
    fn default() -> Self {
        Self(Use::ALL.map(|of| FairSemaphore::new(of.part().bytes)))
    }
}

pub async fn reserve(request: &HttpRequest, of: Use, bytes: usize) -> Result<Reserved> {
    let memory = request
        .app_data::<Data<Memory>>()
        .ok_or_else(|| Error::internal("memory is not being counted"))?;
    let tenant = request
        .extensions()
        .get::<Caller>()
        .map_or(TenantId::NOBODY, |caller| caller.grant.tenant);
    let Part {
        most,
        wait,
        too_many,
        ..
    } = of.part();
    let permit = memory.0[of as usize]
        .acquire_many(tenant, bytes.min(most), wait)
        .await;
    permit.map_err(|NoPermit| {
        Code::Unavailable.because(format!("too many {too_many} are under way; try again"))
    })
}
