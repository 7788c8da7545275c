//! The fields that a kind of file has, and the headings that a file has.

use super::table::Record;
use crate::domain::currency::Currency;
use crate::domain::search::fold;
use crate::sheets::check::RowCheck;
use crate::sheets::guard::unguarded;

const LONGEST_HEADING_CHARS: usize = 100;
const NOTE_STARTS: [char; 3] = ['(', '（', '['];
/// Any field is another thing with one of these.
const NOT_ITSELF: &str = "old|previous|prev|former|was|alt|alter|alte|ancien|ancienne|anterior|antiguo|vecchio|\
    precedente|antigo|supplier|vendor|manufacturer|parent|lieferant|hersteller|fournisseur|proveedor|fornitore|\
    fornecedor|case|cases|carton|cartons|karton|pallet|供应商|旧";
/// A price's heading may end in these, or in a currency.
const AFTER_A_PRICE: &str = "in|en|em|euro|euros|each|incl|inkl|inc|including|vat|tax|gst|mwst|ust|ttc|iva|con|com|inclusa|incluido|brutto|gross";

/// What a kind of file may have.
pub struct Form {
    pub fields: &'static [Field],
    pub check: &'static RowCheck,
    /// Whether an empty cell takes a field's value away.
    pub empty_resets: bool,
    pub strangers: &'static [Stranger],
}

/// Another kind of file, which has the columns that this one needs and means something else by them.
pub struct Stranger {
    /// A lone one must be named plainly.
    pub has: &'static [Field],
    pub is: &'static str,
    /// The field that would be misread. To map it is to vouch for it.
    pub at_stake: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Code,
    Text,
    Money,
    Units,
}

/// Each list is separated by `|`. Headings before a `/` win over those after it.
pub struct Field {
    pub name: &'static str,
    pub holds: Holds,
    pub is_required: bool,
    /// Another field that may stand for it.
    pub or: &'static str,
    /// What the first release knew. A file that it read rightly must give the same result, so these win over `more`.
    pub usual: &'static str,
    pub more: &'static str,
    /// These lose to all others.
    pub least: &'static str,
    /// The first of these are `usual`, but mean something else beside one of the second.
    pub contrast: [&'static str; 2],
    /// These are never passed over unasked.
    pub rivals: &'static str,
    /// Words that make a heading another thing, as in `Price (cost)`.
    pub unless: &'static str,
    /// Words by which an unknown heading may be this field.
    pub hints: &'static str,
    /// Known by its very name alone, as files of the first release may have something else by a like name.
    pub is_literal: bool,
}

impl Field {
    pub const fn new(name: &'static str, holds: Holds) -> Self {
        let none = "";
        Self {
            name,
            holds,
            is_required: false,
            or: none,
            usual: none,
            more: none,
            least: none,
            contrast: [none; 2],
            rivals: none,
            unless: none,
            hints: none,
            is_literal: false,
        }
    }

    /// A column that gives another kind of file away.
    pub const fn telltale(name: &'static str) -> Self {
        Self::new(name, Holds::Text).literal()
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub const fn literal(self) -> Self {
        Self { is_literal: true, ..self }
    }

    pub fn is_hinted_at_by(&self, heading: &Heading) -> bool {
        has_word(&heading.folded, self.hints, 5) && !self.is_denied_by(&heading.folded)
    }

    pub fn is_denied_by(&self, folded: &str) -> bool {
        !folded.is_empty() && (has_word(folded, self.unless, 7) || has_word(folded, NOT_ITSELF, 7))
    }
}

pub struct Heading {
    pub written: String,
    folded: String,
    /// Without case, accents, spacing, punctuation or a note in brackets.
    pub simple: String,
    /// What stands in brackets.
    pub note: String,
}

impl Heading {
    pub fn all_of(record: &Record) -> Vec<Self> {
        record.texts().map(Self::new).collect()
    }

    /// `Price (cents)` keeps its note, and so is not a price.
    pub fn new(cell: &str) -> Self {
        let written = clipped(cell).to_owned();
        let folded = fold(&written);
        let changes_unit = |note: &str| {
            ["cent", "pence", "minor", "分", "¢"].iter().any(|unit| note.contains(unit))
                || has_word(note, "ct|cts|c|p|ore|rappen", 7)
        };
        let (name, note) =
            folded.split_once(NOTE_STARTS).filter(|(_, note)| !changes_unit(note)).unwrap_or((&folded, ""));
        Self { simple: words(name).collect(), note: note.into(), written, folded }
    }

    pub fn currency(&self) -> Option<Currency> {
        words(&self.written).filter(|word| !word.contains(char::is_lowercase)).find_map(|word| word.parse().ok())
    }

    /// `Price incl. VAT` and `Preis in EUR`, without their tails.
    pub fn as_a_price(&self) -> String {
        let is_tail =
            |word: &&str| AFTER_A_PRICE.split('|').any(|tail| tail == *word) || word.parse::<Currency>().is_ok();
        let mut words = Vec::from_iter(words(&self.folded));
        while words.last().is_some_and(is_tail) {
            words.pop();
        }
        words.concat()
    }
}

pub fn clipped(cell: &str) -> &str {
    let cell = unguarded(cell);
    cell.char_indices().nth(LONGEST_HEADING_CHARS).map_or(cell, |(end, _)| cell[..end].trim_end())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A word of `long` letters counts at either end of another too, as German joins them. Chinese has no spaces.
fn has_word(folded: &str, list: &str, long: usize) -> bool {
    list.split('|').filter(|wanted| !wanted.is_empty()).any(|wanted| match wanted.len() {
        _ if !wanted.is_ascii() => folded.contains(wanted),
        letters if letters < long => words(folded).any(|word| word == wanted),
        _ => words(folded).any(|word| word.starts_with(wanted) || word.ends_with(wanted)),
    })
}
