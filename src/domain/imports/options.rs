//! What a caller may say about a file.

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::counted_at::CountedAt;
use super::dates::DateOrder;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ImportOptions {
    /// Report what would happen, and store nothing.
    pub dry_run: bool,
    /// Store the good rows and list the rest.
    pub skip_invalid: bool,
    /// Leave alone whatever still matches its row's `row_check`. It is the default for a file that
    /// has that column.
    #[param(nullable = false)]
    pub only_edited: Option<bool>,
    /// Let a new code through that looks like a stored one, such as `731` beside `00731`.
    pub allow_lookalikes: bool,
    /// `FIELD:COLUMN` names a column that is not recognised; `FIELD:` leaves a field out. May be
    /// repeated.
    pub map: Vec<String>,
    /// The name of a workbook's sheet. By default the one that has the columns needed.
    pub sheet: Option<String>,
    /// The row that has the headings, as a spreadsheet numbers it.
    #[param(minimum = 1)]
    pub header_row: Option<u32>,
    /// What stands between a CSV file's cells: one character, or `comma`, `semicolon`, `tab` or
    /// `pipe`.
    #[param(value_type = Option<String>)]
    pub separator: Option<Separator>,
    /// Such as `gbk` or `windows-1252`. A byte order mark overrides it. UTF-8 by default.
    pub charset: Option<String>,
    /// The file's decimal mark, which settles numbers such as `1,234`.
    #[param(inline)]
    pub decimal: Option<DecimalMark>,
    /// Settles dates such as `03/04/2026`. Without it, one date that has only one reading settles
    /// its column.
    #[param(inline)]
    pub date_order: Option<DateOrder>,
    /// Whether to read or skip the rows that a sheet hides. It is needed if any of them has data.
    #[param(inline)]
    pub hidden_rows: Option<HiddenRows>,
}

impl ImportOptions {
    /// Reading a file settles `only_edited`.
    pub fn is_only_edited(&self) -> bool {
        self.only_edited == Some(true)
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct AssortmentOptions {
    /// `merge`, the default, adds and changes. `replace` also removes what the file lacks from the
    /// cabinets that it names.
    #[param(inline)]
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CountOptions {
    /// When the rows that have no `counted_at` were counted; now by default. Without an offset it
    /// is in the tenant's time zone.
    #[param(value_type = Option<String>, example = "2026-03-01T09:00")]
    pub counted_at: Option<CountedAt>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Replace,
    #[default]
    Merge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum HiddenRows {
    Read,
    Skip,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Separator(pub u8);

impl TryFrom<String> for Separator {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.to_ascii_lowercase().as_bytes() {
            b"comma" => Ok(Self(b',')),
            b"semicolon" => Ok(Self(b';')),
            b"tab" | b"\\t" | b"\t" => Ok(Self(b'\t')),
            b"pipe" => Ok(Self(b'|')),
            &[mark] if mark == b' ' || (mark.is_ascii_punctuation() && mark != b'"') => {
                Ok(Self(mark))
            }
            _ => Err("must be comma, semicolon, tab, pipe, or one mark such as ~"),
        }
    }
}
