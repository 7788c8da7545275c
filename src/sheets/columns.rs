//! Finding the header, and which column holds which field.

use std::cmp::Reverse;

use super::guard::unguarded;
use super::table::{Record, Table};
use crate::domain::imports::file::{Column, ImportReport};
use crate::domain::{Error, Result};

/// Titles and notes may fill this many rows above the header.
const ROWS_ABOVE_HEADER: usize = 50;
const SAMPLE_ROWS: usize = 5;
const LONGEST_HEADING_CHARS: usize = 100;
const MOST_COLUMNS: usize = 500;
const NOTE_STARTS: [char; 3] = ['(', '（', '['];

pub struct Field {
    pub name: &'static str,
    pub is_required: bool,
    /// Other headings for it, separated by `|`. Those before a `/` win over those after it.
    pub aliases: &'static str,
    is_literal: bool,
}

impl Field {
    pub const SKU: Self = Self::required(
        "sku",
        "sku code|sku id|product code|product id|product number|item code|item id|item no|item number|article number|\
         article no|商品编码|商品编号|商品代码|产品编码|产品编号|货号|商品货号|sku编码|商品編號|貨號/code|编码|编号",
    );
    pub const CABINET: Self = Self::required(
        "cabinet",
        "cabinet code|cabinet id|cabinet no|cabinet number|machine|machine code|machine id|machine no|machine number|\
         device id|货柜|货柜编号|货柜编码|柜号|柜机编号|设备编号|设备编码|设备号|机器编号|机器号|售货机编号/device|设备",
    );
    pub const PRICE: Self = Self::optional(
        "price",
        "selling price|sale price|sales price|retail price|vend price|售价|零售价|销售价|销售价格|售價/\
         unit price|价格|单价|商品价格|價格|單價",
    );

    pub const fn required(name: &'static str, aliases: &'static str) -> Self {
        Self { name, is_required: true, aliases, is_literal: false }
    }

    pub const fn optional(name: &'static str, aliases: &'static str) -> Self {
        Self { name, is_required: false, aliases, is_literal: false }
    }

    /// Known by its very name alone. It came after the first release, whose files must give the same result.
    pub const fn literal(name: &'static str) -> Self {
        Self { name, is_required: false, aliases: "", is_literal: true }
    }

    /// The columns that it fits best, by their simplified headings.
    fn candidates(&self, headings: &[String], written: &[String]) -> Vec<usize> {
        if self.is_literal {
            return positions(written, |heading| heading.eq_ignore_ascii_case(self.name));
        }
        let fitting = |names: &str| {
            let names: Vec<_> = names.split('|').map(simplified).filter(|name| !name.is_empty()).collect();
            positions(headings, |heading| names.contains(heading))
        };
        let tiers = [self.name].into_iter().chain(self.aliases.split('/'));
        let mut tiers = tiers.map(fitting).filter(|columns| !columns.is_empty());
        let mut best = tiers.next().unwrap_or_default();
        // A note may change the meaning: `Price (cost)` does not simply win over `Retail price`.
        if best.iter().any(|&column| written[column].contains(NOTE_STARTS)) {
            best.extend(tiers.flatten());
            best.sort_unstable();
            best.dedup();
        }
        best
    }
}

pub struct Layout {
    pub delimiter: u8,
    pub header: Record,
    matches: Vec<Match>,
}

struct Match {
    field: &'static Field,
    /// The heading that `map` gave it.
    mapped: Option<String>,
    columns: Vec<usize>,
}

impl Layout {
    /// The header is the row, under whichever delimiter, that names the most fields.
    pub fn find(table: &Table, fields: &'static [Field], map: &[String]) -> Result<Self> {
        let map = map.iter().map(|pair| parse_mapping(pair, fields)).collect::<Result<Vec<_>>>()?;
        let rows = table.delimiters.iter().flat_map(|&delimiter| {
            let records = table.records(delimiter).take(ROWS_ABOVE_HEADER + 1).flatten();
            records.map(move |record| (delimiter, record))
        });
        let layouts = rows.map(|(delimiter, header)| Self::new(delimiter, header, fields, &map));
        let Some(best) = layouts.min_by_key(|layout| Reverse(layout.merit())) else {
            table.records(table.delimiters[0]).next().transpose()?;
            return Err(Error::invalid("body", "the file is empty"));
        };
        if best.headings().filter(|heading| !heading.is_empty()).count() > MOST_COLUMNS {
            return Err(Error::invalid("body", format!("the limit is {MOST_COLUMNS} columns")));
        }
        Ok(best)
    }

    fn new(delimiter: u8, header: Record, fields: &'static [Field], map: &[(&str, &str)]) -> Self {
        let written: Vec<_> = header.cells.iter().map(|cell| heading(cell).to_owned()).collect();
        let simple: Vec<_> = written.iter().map(|heading| simplified(heading)).collect();
        let matches = fields.iter().map(|field| {
            let mapped = map.iter().rfind(|(name, _)| *name == field.name).map(|&(_, heading)| heading);
            let columns = match mapped {
                None => field.candidates(&simple, &written),
                Some("") => Vec::new(),
                Some(wanted) if written.iter().any(|heading| heading == wanted) => {
                    positions(&written, |heading| heading == wanted)
                }
                Some(wanted) => positions(&simple, |heading| !heading.is_empty() && *heading == simplified(wanted)),
            };
            Match { field, mapped: mapped.map(Into::into), columns }
        });
        Self { delimiter, header, matches: matches.collect() }
    }

    /// With no field named anywhere, the first of the widest rows is most likely the header.
    fn merit(&self) -> (usize, usize) {
        let named = self.matches.iter().filter(|found| !found.columns.is_empty()).count();
        (named, self.headings().filter(|heading| !heading.is_empty()).count())
    }

    fn headings(&self) -> impl Iterator<Item = &str> {
        self.header.cells.iter().map(heading)
    }

    pub fn column(&self, field: &str) -> Option<usize> {
        self.matches.iter().find(|found| found.field.name == field)?.columns.first().copied()
    }

    pub fn requires(&self, field: &str) -> bool {
        self.matches.iter().any(|found| found.field.name == field && found.field.is_required)
    }

    /// The rows under the header, but for the repeats of it that paged reports have.
    pub fn data<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = Result<Record>> + 'a {
        let is_data = |record: &Record| record.row > self.header.row && record.cells != self.header.cells;
        table.records(self.delimiter).filter(move |record| record.as_ref().map_or(true, is_data))
    }

    /// A report that says how the file is understood, and nothing else yet.
    pub fn describe(&self, table: &Table) -> ImportReport {
        let first_rows: Vec<_> = self.data(table).take(SAMPLE_ROWS).flatten().collect();
        let named = self.headings().enumerate().filter(|(_, name)| !name.is_empty());
        let columns = named.map(|(index, name)| Column {
            name: name.into(),
            fields: self
                .matches
                .iter()
                .filter(|found| found.columns == [index])
                .map(|found| found.field.name)
                .collect(),
            sample: first_rows.iter().map(|row| heading(row.cells.get(index).unwrap_or_default()).into()).collect(),
        });
        let columns: Vec<_> = columns.collect();
        let ignored = columns.iter().filter(|column| column.fields.is_empty()).map(|column| column.name.clone());
        ImportReport { ignored_columns: ignored.collect(), columns, ..Default::default() }
    }

    /// A field that has no column and needs one, or that has several.
    pub fn problem(&self) -> Option<Error> {
        let listed = |is_wanted: &dyn Fn(usize) -> bool| {
            let named = self.headings().enumerate().filter(|&(index, name)| is_wanted(index) && !name.is_empty());
            named.map(|(_, name)| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        };
        self.matches.iter().find_map(|Match { field, mapped, columns }| {
            let row = self.header.row;
            let name = field.name;
            let mapped = mapped.as_deref().filter(|heading| !heading.is_empty());
            let cause = match columns.len() {
                0 if field.is_required || mapped.is_some() => {
                    let wanted = mapped.map_or(name, heading);
                    format!("there is no column `{wanted}`; row {row} has {}. Name it with", listed(&|_| true))
                }
                0 | 1 => return None,
                _ => format!(
                    "could be any of {} in row {row}. Rename one, or choose with",
                    listed(&|index| columns.contains(&index))
                ),
            };
            Some(Error::invalid(name, format!("{cause} map={name}:COLUMN")))
        })
    }
}

fn parse_mapping<'a>(pair: &'a str, fields: &[Field]) -> Result<(&'static str, &'a str)> {
    let known = pair.split_once(':').and_then(|(name, heading)| {
        Some((fields.iter().find(|field| field.name.eq_ignore_ascii_case(name.trim()))?.name, heading.trim()))
    });
    let names = || fields.iter().map(|field| field.name).collect::<Vec<_>>().join(", ");
    known.ok_or_else(|| Error::invalid("map", format!("must be FIELD:COLUMN, where FIELD is one of {}", names())))
}

fn positions(headings: &[String], is_wanted: impl Fn(&String) -> bool) -> Vec<usize> {
    (0..headings.len()).filter(|&index| is_wanted(&headings[index])).collect()
}

fn heading(cell: &str) -> &str {
    let cell = unguarded(cell);
    cell.char_indices().nth(LONGEST_HEADING_CHARS).map_or(cell, |(end, _)| cell[..end].trim_end())
}

/// Without case, spacing, punctuation or a note in brackets. `Price (cents)` keeps its note, and so is not a price.
fn simplified(heading: &str) -> String {
    let heading = heading.to_lowercase();
    let changes_unit = |note: &str| ["cent", "pence", "minor", "分", "¢"].iter().any(|unit| note.contains(unit));
    let parts = heading.split_once(NOTE_STARTS).filter(|(_, note)| !changes_unit(note));
    parts.map_or(&*heading, |(name, _)| name).chars().filter(|letter| letter.is_alphanumeric()).collect()
}
