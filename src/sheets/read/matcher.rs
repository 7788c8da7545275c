//! Which of a row's headings name which field.

use ahash::HashMap;

use super::currencies;
use super::field::{Field, Form, Holds, Stranger};
use super::heading::Heading;
use crate::domain::currency::Currency;
use crate::domain::{Error, Result};

/// The columns that a field may be. It needs one, or none.
pub struct Match {
    pub field: &'static Field,
    /// The heading that `map` gave it.
    pub mapped: Option<String>,
    pub columns: Vec<usize>,
    /// Its columns have its name, but also a note or a group that makes them another thing.
    pub is_doubtful: bool,
}

/// A field, with its names ready to look up.
struct Known {
    field: &'static Field,
    /// Each with its place in the field's list. Its own name is 0.
    names: HashMap<String, usize>,
    mapped: Option<String>,
}

/// A column whose heading is one of a field's names.
#[derive(Clone, Copy)]
struct Candidate {
    column: usize,
    rank: usize,
    is_doubtful: bool,
}

pub struct Matcher {
    pub form: &'static Form,
    pub currency: Currency,
    fields: Vec<Known>,
}

impl Matcher {
    pub fn new(form: &'static Form, map: &[String], currency: &Currency) -> Result<Self> {
        let map = map.iter().map(|pair| parse_mapping(pair, form.fields)).collect::<Result<Vec<_>>>()?;
        let mapped =
            |field: &Field| map.iter().rfind(|(name, _)| *name == field.name).map(|&(_, heading)| heading.into());
        let fields = form.fields.iter().map(|field| Known::new(field, mapped(field))).collect();
        Ok(Self { form, currency: currency.clone(), fields })
    }

    /// The field that this heading would be by itself.
    pub fn field_named(&self, heading: &Heading) -> Option<&'static Field> {
        self.fields.iter().find(|known| known.rank(heading).is_some()).map(|known| known.field)
    }

    pub fn matches(&self, headings: &[Heading]) -> Vec<Match> {
        let mapped = Vec::from_iter(self.fields.iter().map(|known| known.mapped_columns(headings)));
        let candidates = Vec::from_iter(self.fields.iter().map(|known| known.candidates(headings)));
        let is_mapped = |column: usize| {
            // A column of SKUs may hold the names too.
            let mut owners = self.fields.iter().zip(&mapped).filter(|(known, _)| known.field.name != "sku");
            owners.any(|(_, columns)| columns.contains(&column))
        };
        let is_surely_named = |column| candidates.iter().flatten().any(|it| it.column == column && !it.is_doubtful);

        let mut matches = Vec::new();
        for ((known, mapped_columns), candidates) in self.fields.iter().zip(&mapped).zip(&candidates) {
            let field = known.field;
            if known.mapped.is_some() {
                let (mapped, columns) = (known.mapped.clone(), mapped_columns.clone());
                matches.push(Match { field, mapped, columns, is_doubtful: false });
                continue;
            }
            let is_taken = |it: &Candidate| is_mapped(it.column) || (it.is_doubtful && is_surely_named(it.column));
            let best = self.best(field, candidates.iter().copied().filter(|it| !is_taken(it)).collect(), headings);
            let is_doubtful = best.iter().any(|candidate| candidate.is_doubtful);
            matches.push(Match {
                field,
                mapped: None,
                columns: best.iter().map(|it| it.column).collect(),
                is_doubtful,
            });
        }
        matches
    }

    /// More than one is left if only the caller can choose, as between `Price` and `New price`.
    fn best(&self, field: &Field, mut candidates: Vec<Candidate>, headings: &[Heading]) -> Vec<Candidate> {
        prefer(&mut candidates, |it| !it.is_doubtful);
        let first_rank = candidates.iter().map(|it| it.rank).min();
        match field.holds {
            Holds::Text => prefer(&mut candidates, |it| Some(it.rank) == first_rank),
            Holds::Code => prefer(&mut candidates, |it| it.rank == 0),
            Holds::Money => {
                prefer(&mut candidates, |it| {
                    currencies::foreign_in(&headings[it.column].in_full, &self.currency).is_none()
                });
            }
            Holds::Units | Holds::Date => {}
        }
        candidates
    }
}

/// Keeps those that pass, if any does.
fn prefer(candidates: &mut Vec<Candidate>, passes: impl Fn(&Candidate) -> bool) {
    if candidates.iter().any(&passes) {
        candidates.retain(passes);
    }
}

impl Stranger {
    /// `tells` says whether a column counts as evidence.
    pub fn is_shown_by(&self, headings: &[Heading], tells: impl Fn(usize) -> bool) -> bool {
        self.has.iter().all(|field| {
            Known::new(field, None).candidates(headings).iter().any(|it| !it.is_doubtful && tells(it.column))
        })
    }
}

impl Known {
    fn new(field: &'static Field, mapped: Option<String>) -> Self {
        let mut names = HashMap::default();
        for (rank, name) in [field.name].into_iter().chain(field.names.split_terminator('|')).enumerate() {
            names.entry(Heading::new(name).simple()).or_insert(rank);
        }
        Self { field, names, mapped }
    }

    fn rank(&self, heading: &Heading) -> Option<usize> {
        let rank = self.names.get(&heading.simple());
        if rank.is_none() && self.field.holds == Holds::Money {
            return self.names.get(&heading.as_a_price()).copied();
        }
        rank.copied()
    }

    fn candidates(&self, headings: &[Heading]) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (column, heading) in headings.iter().enumerate().filter(|(_, heading)| !heading.written.is_empty()) {
            if let Some(&rank) = heading.compounds().iter().find_map(|name| self.names.get(name)) {
                candidates.push(Candidate { column, rank, is_doubtful: false });
            } else if let Some(rank) = self.rank(heading) {
                candidates.push(Candidate { column, rank, is_doubtful: heading.is_qualified_against(self.field) });
            }
        }
        candidates
    }

    /// `Price#2` is the second of the columns called `Price`.
    fn mapped_columns(&self, headings: &[Heading]) -> Vec<usize> {
        let Some(wanted) = self.mapped.as_deref().filter(|wanted| !wanted.is_empty()) else { return Vec::new() };
        let those = |is_wanted: &dyn Fn(&Heading) -> bool| {
            Some(Vec::from_iter((0..headings.len()).filter(|&at| is_wanted(&headings[at]))))
                .filter(|all| !all.is_empty())
        };
        let numbered = || {
            let (name, number) = wanted.rsplit_once('#')?;
            let same = those(&|heading| heading.written == name.trim())?;
            Some(vec![*same.get(number.parse::<usize>().ok()?.checked_sub(1)?)?])
        };
        let simple = Heading::new(wanted).simple();
        let alike = || those(&|heading| !simple.is_empty() && heading.simple() == simple);
        those(&|heading| heading.written == wanted).or_else(numbered).or_else(alike).unwrap_or_default()
    }
}

fn parse_mapping<'a>(pair: &'a str, fields: &[Field]) -> Result<(&'static str, &'a str)> {
    let known = pair.split_once(':').and_then(|(name, heading)| {
        Some((fields.iter().find(|field| field.name.eq_ignore_ascii_case(name.trim()))?.name, heading.trim()))
    });
    let names = || fields.iter().map(|field| field.name).collect::<Vec<_>>().join(", ");
    known.ok_or_else(|| Error::invalid("map", format!("must be FIELD:COLUMN, where FIELD is one of {}", names())))
}
