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

/// The columns that are spoken for.
#[derive(Default)]
struct ColumnClaims {
    /// The caller has given them to a field.
    mapped: Vec<usize>,
    /// Their heading is a field's name, with nothing that casts doubt on it.
    surely_named: Vec<usize>,
}

impl ColumnClaims {
    fn outweigh(&self, candidate: &Candidate) -> bool {
        let is_surely_anothers =
            candidate.is_doubtful && self.surely_named.contains(&candidate.column);
        self.mapped.contains(&candidate.column) || is_surely_anothers
    }
}

pub struct Matcher {
    pub form: &'static Form,
    pub currency: Currency,
    fields: Vec<Known>,
}

impl Matcher {
    pub fn new(form: &'static Form, map: &[String], currency: &Currency) -> Result<Self> {
        let map = map
            .iter()
            .map(|pair| parse_mapping(pair, form.fields))
            .collect::<Result<Vec<_>>>()?;
        let mapped = |field: &Field| {
            map.iter()
                .rfind(|(name, _)| *name == field.name)
                .map(|&(_, heading)| heading.into())
        };
        let fields = form
            .fields
            .iter()
            .map(|field| Known::new(field, mapped(field)))
            .collect();
        Ok(Self {
            form,
            currency: currency.clone(),
            fields,
        })
    }

    /// The field that this heading would be by itself.
    pub fn field_named(&self, heading: &Heading) -> Option<&'static Field> {
        self.fields
            .iter()
            .find(|known| known.rank(heading).is_some())
            .map(|known| known.field)
    }

    /// A match for each field. A field takes the columns that `map` gives it, or else those whose
    /// heading is one of its names and that no other field has a better claim to.
    pub fn matches(&self, headings: &[Heading]) -> Vec<Match> {
        let claims = self.claims(headings);
        let mut matches = Vec::new();
        for known in &self.fields {
            let field = known.field;
            if known.mapped.is_some() {
                let columns = known.mapped_columns(headings);
                matches.push(Match {
                    field,
                    mapped: known.mapped.clone(),
                    columns,
                    is_doubtful: false,
                });
                continue;
            }
            let mut candidates = known.candidates(headings);
            candidates.retain(|candidate| !claims.outweigh(candidate));
            let best = self.best(field, candidates, headings);
            matches.push(Match {
                field,
                mapped: None,
                columns: best.iter().map(|candidate| candidate.column).collect(),
                is_doubtful: best.iter().any(|candidate| candidate.is_doubtful),
            });
        }
        matches
    }

    fn claims(&self, headings: &[Heading]) -> ColumnClaims {
        let mut claims = ColumnClaims::default();
        for known in &self.fields {
            // A column of SKUs may hold the names too.
            if known.field.name != "sku" {
                claims.mapped.extend(known.mapped_columns(headings));
            }
            for candidate in known.candidates(headings) {
                if !candidate.is_doubtful {
                    claims.surely_named.push(candidate.column);
                }
            }
        }
        claims
    }

    /// More than one is left if only the caller can choose, as between `Price` and `New price`.
    fn best(
        &self,
        field: &Field,
        mut candidates: Vec<Candidate>,
        headings: &[Heading],
    ) -> Vec<Candidate> {
        prefer(&mut candidates, |candidate| !candidate.is_doubtful);
        let first_rank = candidates.iter().map(|candidate| candidate.rank).min();
        match field.holds {
            Holds::Text => prefer(&mut candidates, |candidate| {
                Some(candidate.rank) == first_rank
            }),
            Holds::Code => prefer(&mut candidates, |candidate| candidate.rank == 0),
            Holds::Money => {
                prefer(&mut candidates, |candidate| {
                    currencies::foreign_in(&headings[candidate.column].in_full, &self.currency)
                        .is_none()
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
            Known::new(field, None)
                .candidates(headings)
                .iter()
                .any(|candidate| !candidate.is_doubtful && tells(candidate.column))
        })
    }
}

impl Known {
    fn new(field: &'static Field, mapped: Option<String>) -> Self {
        let mut names = HashMap::default();
        for (rank, name) in [field.name]
            .into_iter()
            .chain(field.names.split_terminator('|'))
            .enumerate()
        {
            names.entry(Heading::new(name).simple()).or_insert(rank);
        }
        Self {
            field,
            names,
            mapped,
        }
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
        for (column, heading) in headings
            .iter()
            .enumerate()
            .filter(|(_, heading)| !heading.written.is_empty())
        {
            if let Some(&rank) = heading
                .compounds()
                .iter()
                .find_map(|name| self.names.get(name))
            {
                candidates.push(Candidate {
                    column,
                    rank,
                    is_doubtful: false,
                });
            } else if let Some(rank) = self.rank(heading) {
                candidates.push(Candidate {
                    column,
                    rank,
                    is_doubtful: heading.is_qualified_against(self.field),
                });
            }
        }
        candidates
    }

    /// The columns that `map` names: by their heading as it is written, as `Price#2`, or by a like
    /// spelling.
    fn mapped_columns(&self, headings: &[Heading]) -> Vec<usize> {
        let wanted = self.mapped.as_deref().unwrap_or_default();
        if wanted.is_empty() {
            return Vec::new();
        }
        let exact = columns_where(headings, |heading| heading.written == wanted);
        if !exact.is_empty() {
            return exact;
        }
        if let Some(column) = numbered_column(headings, wanted) {
            return vec![column];
        }
        let simple = Heading::new(wanted).simple();
        columns_where(headings, |heading| {
            !simple.is_empty() && heading.simple() == simple
        })
    }
}

fn columns_where(headings: &[Heading], is_wanted: impl Fn(&Heading) -> bool) -> Vec<usize> {
    (0..headings.len())
        .filter(|&column| is_wanted(&headings[column]))
        .collect()
}

/// `Price#2` is the second of the columns called `Price`.
fn numbered_column(headings: &[Heading], wanted: &str) -> Option<usize> {
    let (name, number) = wanted.rsplit_once('#')?;
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    columns_where(headings, |heading| heading.written == name.trim())
        .get(index)
        .copied()
}

fn parse_mapping<'a>(pair: &'a str, fields: &[Field]) -> Result<(&'static str, &'a str)> {
    let known = pair.split_once(':').and_then(|(name, heading)| {
        Some((
            fields
                .iter()
                .find(|field| field.name.eq_ignore_ascii_case(name.trim()))?
                .name,
            heading.trim(),
        ))
    });
    let names = || {
        fields
            .iter()
            .map(|field| field.name)
            .collect::<Vec<_>>()
            .join(", ")
    };
    known.ok_or_else(|| {
        Error::invalid(
            "map",
            format!("must be FIELD:COLUMN, where FIELD is one of {}", names()),
        )
    })
}
