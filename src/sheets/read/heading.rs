//! A column's heading, with the words around it that may change its meaning.

use super::field::Field;
use super::table::Record;
use crate::domain::currency::Currency;
use crate::domain::search::fold;
use crate::sheets::guard::unguarded;

const LONGEST_HEADING_CHARS: usize = 100;
const NOTE_STARTS: [char; 3] = ['(', '（', '['];
/// Any field is another thing with one of these.
const NOT_ITSELF: &str = "old|previous|prev|former|was|alt|alter|alte|ancien|ancienne|anterior|antiguo|vecchio|\
    precedente|antigo|supplier|vendor|manufacturer|parent|lieferant|hersteller|fournisseur|proveedor|fornitore|\
    fornecedor|case|cases|carton|cartons|karton|pallet|供应商|旧";
/// A price's heading may end in these, or in a currency.
const AFTER_A_PRICE: &str = "in|en|em|euro|euros|each|incl|inkl|inc|including|vat|tax|gst|mwst|ust|ttc|iva|con|com|inclusa|incluido|brutto|gross";
const MINOR_UNITS: &str =
    "cent|cents|centimes|centavos|centimos|centesimi|ct|cts|c|p|pence|minor|ore|rappen|分|¢";

pub struct Heading {
    pub written: String,
    /// The words before any bracket, without case or accents.
    name: String,
    /// What stands in brackets, and in a second row of headings under it.
    note: String,
    /// What stands above it, as `Purchase` may over `Price`.
    group: String,
    /// All of these, as they are written.
    pub in_full: String,
}

impl Heading {
    pub fn all_of(record: &Record) -> Vec<Self> {
        record.texts().map(Self::new).collect()
    }

    pub fn new(cell: &str) -> Self {
        let written = clipped(cell).to_owned();
        let folded = fold(&written);
        let (name, note) = folded.split_once(NOTE_STARTS).unwrap_or((&folded, ""));
        Self {
            name: name.into(),
            note: note.into(),
            group: String::new(),
            in_full: written.clone(),
            written,
        }
    }

    pub fn add_group(&mut self, above: &str) {
        self.group = fold(clipped(above));
        self.in_full = format!("{} {}", clipped(above), self.in_full);
    }

    pub fn add_note(&mut self, below: &str) {
        self.note = format!("{} {}", self.note, fold(clipped(below)));
        self.in_full = format!("{} {}", self.in_full, clipped(below));
    }

    /// Without case, accents, spacing, punctuation or a note.
    pub fn simple(&self) -> String {
        words(&self.name).collect()
    }

    /// Its name together with its note or its group, either way round: `Price (purchase)` is a
    /// purchase price.
    pub fn compounds(&self) -> Vec<String> {
        let name = self.simple();
        let qualifiers = [&self.note, &self.group].map(|text| words(text).collect::<String>());
        let both_ways =
            |qualifier: &String| [format!("{name}{qualifier}"), format!("{qualifier}{name}")];
        qualifiers
            .iter()
            .filter(|qualifier| !qualifier.is_empty())
            .flat_map(both_ways)
            .collect()
    }

    /// `Price incl. VAT` and `Preis in EUR`, without their tails.
    pub fn as_a_price(&self) -> String {
        let is_tail = |word: &&str| {
            AFTER_A_PRICE.split('|').any(|tail| tail == *word) || word.parse::<Currency>().is_ok()
        };
        let mut words = Vec::from_iter(words(&self.name));
        while words.last().is_some_and(is_tail) {
            words.pop();
        }
        words.concat()
    }

    pub fn is_in_minor_units(&self) -> bool {
        has_word(&fold(&self.in_full), MINOR_UNITS, usize::MAX)
    }

    /// Whether its note or its group says that it is not this field. A title over codes or names
    /// says nothing of them.
    pub fn is_qualified_against(&self, field: &Field) -> bool {
        denies(&self.note, field) || (field.holds.is_a_number() && denies(&self.group, field))
    }

    pub fn hints_at(&self, field: &Field) -> bool {
        has_word(&self.name, field.hints, 5)
            && !denies(&self.name, field)
            && !self.is_qualified_against(field)
    }

    /// Whether it has a word that, as a note, would make the field another thing.
    pub fn speaks_against(&self, field: &Field) -> bool {
        denies(&self.name, field)
    }
}

pub fn clipped(cell: &str) -> &str {
    let cell = unguarded(cell);
    cell.char_indices()
        .nth(LONGEST_HEADING_CHARS)
        .map_or(cell, |(end, _)| cell[..end].trim_end())
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn denies(folded: &str, field: &Field) -> bool {
    !folded.is_empty() && (has_word(folded, field.unless, 7) || has_word(folded, NOT_ITSELF, 7))
}

/// A word of `long` letters counts at either end of another too, as German joins them. Chinese has
/// no spaces.
fn has_word(folded: &str, list: &str, long: usize) -> bool {
    list.split('|')
        .filter(|wanted| !wanted.is_empty())
        .any(|wanted| match wanted.len() {
            _ if !wanted.is_ascii() => folded.contains(wanted),
            letters if letters < long => words(folded).any(|word| word == wanted),
            _ => words(folded).any(|word| word.starts_with(wanted) || word.ends_with(wanted)),
        })
}
