//! Which of a row's headings name which field.

use std::collections::BTreeSet;

use ahash::{HashMap, HashSet};

use super::field::{Field, Form, Heading, Holds, Stranger};
use crate::domain::{Error, Result};

/// How well a heading fits a field, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Own,
    Usual(usize),
    More(usize),
}

impl Fit {
    fn is_plain(self) -> bool {
        matches!(self, Self::Own | Self::Usual(0) | Self::More(0))
    }
}

/// The columns that a field may be. It needs one, or none.
pub struct Match {
    pub field: &'static Field,
    /// The heading that `map` gave it.
    pub mapped: Option<String>,
    pub columns: Vec<usize>,
    /// Its one column has a note that makes it another thing.
    pub is_doubtful: bool,
    /// Columns that would have done, had there been no better.
    pub passed_over: Vec<usize>,
}

/// A field, with its headings ready to look up.
struct Known {
    field: &'static Field,
    fits: HashMap<String, Fit>,
    contrast: [HashSet<String>; 2],
    rivals: HashSet<String>,
    mapped: Option<String>,
}

pub struct Matcher {
    pub form: &'static Form,
    fields: Vec<Known>,
}

impl Matcher {
    pub fn new(form: &'static Form, map: &[String]) -> Result<Self> {
        let map = map.iter().map(|pair| parse_mapping(pair, form.fields)).collect::<Result<Vec<_>>>()?;
        let mapped =
            |field: &Field| map.iter().rfind(|(name, _)| *name == field.name).map(|&(_, heading)| heading.into());
        Ok(Self { form, fields: form.fields.iter().map(|field| Known::new(field, mapped(field))).collect() })
    }

    pub fn matches(&self, headings: &[Heading]) -> Vec<Match> {
        let mapped = Vec::from_iter(self.fields.iter().map(|known| known.mapped_columns(headings)));
        // A column that is mapped is spoken for, except that one of codes may hold the names too.
        let is_free = |column: usize, fit: Fit| {
            let mut owners = self.fields.iter().zip(&mapped).filter(|(_, columns)| columns.contains(&column));
            owners.all(|(known, _)| known.field.name == "sku" && fit < Fit::More(0))
        };
        let matches = self.fields.iter().zip(&mapped).map(|(known, columns)| match &known.mapped {
            None => known.best(headings, &is_free),
            mapped => {
                let (field, mapped, columns) = (known.field, mapped.clone(), columns.clone());
                Match { field, mapped, columns, is_doubtful: false, passed_over: Vec::new() }
            }
        });
        matches.collect()
    }
}

impl Stranger {
    /// `is_used` says whether a column holds anything.
    pub fn is_shown_by(&self, headings: &[Heading], is_used: impl Fn(usize) -> bool) -> bool {
        self.has.iter().all(|field| {
            let known = Known::new(field, None);
            let fits = |heading| known.fit(heading).is_some_and(|fit| fit.is_plain() || self.has.len() > 1);
            headings.iter().enumerate().any(|(column, heading)| fits(heading) && is_used(column))
        })
    }
}

impl Known {
    fn new(field: &'static Field, mapped: Option<String>) -> Self {
        let usual = field.usual.split('/').enumerate().map(|(tier, list)| (list, Fit::Usual(tier)));
        let more = field.more.split('/').enumerate().map(|(tier, list)| (list, Fit::More(tier)));
        let rest = [(field.rivals, Fit::More(0)), (field.least, Fit::More(usize::MAX))];
        let mut fits = HashMap::default();
        for (list, fit) in [(field.name, Fit::Own)].into_iter().chain(usual).chain(more).chain(rest) {
            for heading in simplified(list) {
                fits.entry(heading).or_insert(fit);
            }
        }
        Self {
            field,
            fits,
            contrast: field.contrast.map(|list| simplified(list).collect()),
            rivals: simplified(field.rivals).collect(),
            mapped,
        }
    }

    fn fit(&self, heading: &Heading) -> Option<Fit> {
        if self.field.is_literal {
            return heading.written.eq_ignore_ascii_case(self.field.name).then_some(Fit::Own);
        }
        let as_a_price = || {
            let may_be = self.field.holds == Holds::Money && !heading.simple.is_empty();
            let fit = *self.fits.get(&may_be.then(|| heading.as_a_price())?)?;
            Some(Fit::More(usize::from(!fit.is_plain() || fit == Fit::Own)))
        };
        let fit = self.fits.get(&heading.simple).copied().or_else(as_a_price)?;
        (fit < Fit::More(0) || !self.field.is_denied_by(&heading.note)).then_some(fit)
    }

    fn best(&self, headings: &[Heading], is_free: &impl Fn(usize, Fit) -> bool) -> Match {
        let fits = headings.iter().enumerate().filter_map(|(column, heading)| Some((column, self.fit(heading)?)));
        let fits = Vec::from_iter(fits.filter(|&(column, fit)| is_free(column, fit)));
        let best = fits.iter().map(|&(_, fit)| fit).min().unwrap_or(Fit::Own);
        let winners =
            Vec::from_iter(fits.iter().filter(|&&(_, fit)| fit == best).map(|&(column, _)| &headings[column]));
        // A note may change the meaning: `Price (cost)` does not simply win over `Retail price`.
        let has_note = winners.iter().any(|heading| !heading.note.is_empty());
        // Where it decides a figure or a code, a lesser heading of the first release does not simply beat a plain one.
        let is_vague = matches!(best, Fit::Usual(1..)) && self.field.holds != Holds::Text;
        let contends = |&&(column, fit): &&(usize, Fit)| {
            let is_rival = self.rivals.contains(&headings[column].simple);
            fit == best || is_rival || (has_note && fit < Fit::More(0)) || (is_vague && fit == Fit::More(0))
        };
        let (contenders, losers): (Vec<_>, Vec<_>) = fits.iter().partition(contends);
        let has_contrast = winners.iter().any(|heading| self.contrast[0].contains(&heading.simple));
        let contrasts =
            (0..headings.len()).filter(|&column| has_contrast && self.contrast[1].contains(&headings[column].simple));
        let columns: BTreeSet<_> = contenders.iter().map(|(column, _)| *column).chain(contrasts).collect();
        Match {
            field: self.field,
            mapped: None,
            columns: columns.into_iter().collect(),
            is_doubtful: winners.iter().any(|heading| self.field.is_denied_by(&heading.note)),
            passed_over: losers.iter().filter(|(_, fit)| fit.is_plain()).map(|(column, _)| *column).collect(),
        }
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
        let simple = Heading::new(wanted).simple;
        let alike = || those(&|heading| !simple.is_empty() && heading.simple == simple);
        those(&|heading| heading.written == wanted).or_else(numbered).or_else(alike).unwrap_or_default()
    }
}

fn simplified(list: &str) -> impl Iterator<Item = String> {
    list.split('|').filter(|heading| !heading.is_empty()).map(|heading| Heading::new(heading).simple)
}

fn parse_mapping<'a>(pair: &'a str, fields: &[Field]) -> Result<(&'static str, &'a str)> {
    let known = pair.split_once(':').and_then(|(name, heading)| {
        Some((fields.iter().find(|field| field.name.eq_ignore_ascii_case(name.trim()))?.name, heading.trim()))
    });
    let names = || fields.iter().map(|field| field.name).collect::<Vec<_>>().join(", ");
    known.ok_or_else(|| Error::invalid("map", format!("must be FIELD:COLUMN, where FIELD is one of {}", names())))
}
