//! The one error type, and the table of codes that callers can rely on.

use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! codes {
    ($($variant:ident = $status:literal $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { $($variant),* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name),* }
            }

            pub fn status(self) -> u16 {
                match self { $(Code::$variant => $status),* }
            }
        }
    };
}

codes! {
    Malformed = 400 "malformed",
    Unauthenticated = 401 "unauthenticated",
    Forbidden = 403 "forbidden",
    TenantSuspended = 403 "tenant_suspended",
    NotFound = 404 "not_found",
    MethodNotAllowed = 405 "method_not_allowed",
    RequestTimeout = 408 "request_timeout",
    AlreadyExists = 409 "already_exists",
    ProductInUse = 409 "product_in_use",
    IdReused = 409 "id_reused",
    InsufficientStock = 409 "insufficient_stock",
    AlreadyVoided = 409 "already_voided",
    CursorGone = 410 "cursor_gone",
    PreconditionFailed = 412 "precondition_failed",
    TooLarge = 413 "too_large",
    UnsupportedMediaType = 415 "unsupported_media_type",
    Invalid = 422 "invalid",
    InvalidRows = 422 "invalid_rows",
    UnknownSku = 422 "unknown_sku",
    UnknownMovement = 422 "unknown_movement",
    RateLimited = 429 "rate_limited",
    Internal = 500 "internal",
    Unavailable = 503 "unavailable",
    Contended = 503 "contended",
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub code: Code,
    /// Names the field or the cause. Callers see it, so it holds no secret and no SQL.
    pub detail: String,
    /// What lies behind an internal error. It is for the log alone.
    pub cause: Option<String>,
}

impl Code {
    pub fn because(self, detail: impl Into<String>) -> Error {
        Error {
            code: self,
            detail: detail.into(),
            cause: None,
        }
    }
}

impl Error {
    pub fn invalid(field: impl Display, cause: impl Display) -> Self {
        Code::Invalid.because(format!("{field}: {cause}"))
    }

    pub fn not_found(what: &str, name: impl Display) -> Self {
        Code::NotFound.because(format!("there is no {what} {name}"))
    }

    pub fn already_exists(what: &str, name: impl Display) -> Self {
        Code::AlreadyExists.because(format!("{what} {name} already exists"))
    }

    /// A bug or damaged data. The cause goes to the log, not to the caller.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "internal error");
        Self::already_logged(cause)
    }

    /// As `internal`, for a cause that may come a thousand times a second.
    pub fn already_logged(cause: impl Display) -> Self {
        Self {
            cause: Some(cause.to_string()),
            ..Code::Internal.because("an internal error; the server's log has the cause")
        }
    }

    /// Whether the same request may succeed in a moment.
    pub fn is_retryable(&self) -> bool {
        self.code.status() == 503
    }
}
