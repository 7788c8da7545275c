//! What calamine does not tell of an .xlsx workbook.

use std::collections::HashMap;
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};

use super::layout::{Layout, Merge, is_a_total};
use super::xml::{Xml, attribute, flag, number};
use super::{Archive, unreadable};
use crate::domain::Result;

/// How far the results that were saved with formulas can be trusted.
#[derive(Clone, Copy, Default)]
pub enum Calculation {
    #[default]
    Done,
    /// Libraries calculate nothing. They save 0 for each result that they were not given, and ask
    /// whoever opens the file.
    LeftToTheReader,
    /// Calculation was set to manual, and cells have changed since.
    Unfinished,
}

#[derive(Default)]
pub struct WorkbookScan {
    /// For each sheet's name, its number in the archive.
    pub parts: HashMap<String, usize>,
    pub calculation: Calculation,
}

#[derive(Default)]
pub struct SheetScan {
    pub layout: Layout,
    /// Rows and columns, in order.
    pub formulas: Vec<(u32, u32)>,
    /// Where the sheet states its size in a way that calamine refuses, such as `1:2`. It is only a
    /// hint.
    pub odd_dimension: Option<Range<u64>>,
}

pub fn workbook(archive: &mut Archive) -> Result<WorkbookScan> {
    let mut path = String::new();
    each_element(archive, "_rels/.rels", |name, element| {
        if name == "Relationship"
            && attribute(element, "Type")?.is_some_and(|kind| kind.ends_with("/officeDocument"))
        {
            path = attribute(element, "Target")?.unwrap_or_default();
        }
        Ok(())
    })?;
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", &path));

    let mut targets = HashMap::new();
    each_element(
        archive,
        &format!("{folder}/_rels/{file}.rels"),
        |_, element| {
            targets.extend(attribute(element, "Id")?.zip(attribute(element, "Target")?));
            Ok(())
        },
    )?;

    let mut scan = WorkbookScan::default();
    let mut sheets = Vec::new();
    each_element(archive, &path, |name, element| {
        match name {
            "sheet" => sheets.extend(attribute(element, "name")?.zip(attribute(element, "id")?)),
            "calcPr" => scan.calculation = calculation_of(element)?,
            _ => {}
        }
        Ok(())
    })?;
    for (name, id) in sheets {
        let Some(target) = targets.get(&id) else {
            continue;
        };
        let part = find_part(archive, &format!("{folder}/{target}"))
            .or_else(|| find_part(archive, target));
        scan.parts.extend(part.map(|part| (name, part)));
    }
    Ok(scan)
}

fn calculation_of(settings: &BytesStart) -> Result<Calculation> {
    let is_manual = attribute(settings, "calcMode")?.is_some_and(|mode| mode == "manual");
    Ok(
        if is_manual && flag(settings, "calcCompleted")? == Some(false) {
            Calculation::Unfinished
        } else if flag(settings, "fullCalcOnLoad")? == Some(true) {
            Calculation::LeftToTheReader
        } else {
            Calculation::Done
        },
    )
}

pub fn sheet(archive: &mut Archive, part: usize) -> Result<SheetScan> {
    let mut xml = Xml::new(archive.by_index(part).map_err(unreadable)?);
    let mut scan = SheetScan::default();
    // A row or a cell need not say where it is, if it follows the last.
    let (mut row, mut next_column) = (0_u32, 0_u32);
    let mut is_in_a_formula = false;
    let mut odd_dimension_start = None;
    loop {
        let position = xml.position();
        match xml.next_event()? {
            None => break,
            Some(Event::Start(element)) => match element.local_name().as_ref() {
                "c" => {
                    let named = attribute(&element, "r")?.and_then(|name| place_of(&name));
                    next_column = named
                        .map_or(next_column, |(_, column)| column)
                        .saturating_add(1);
                }
                "f" => {
                    scan.formulas.push((row, next_column.saturating_sub(1)));
                    is_in_a_formula = true;
                }
                "row" => {
                    row = number::<u32>(&element, "r")?
                        .map_or(row, |number| number.saturating_sub(1));
                    next_column = 0;
                    if is_hidden(&element, "ht")? {
                        scan.layout.hidden_rows.add_one(row as usize);
                    }
                }
                "col" if is_hidden(&element, "width")? => {
                    if let Some((first, last)) =
                        number::<usize>(&element, "min")?.zip(number(&element, "max")?)
                    {
                        scan.layout
                            .hidden_columns
                            .add(first.saturating_sub(1)..last);
                    }
                }
                "mergeCell" => scan
                    .layout
                    .merges
                    .extend(attribute(&element, "ref")?.and_then(|reference| merge_of(&reference))),
                "dimension" if !is_a_range(&attribute(&element, "ref")?.unwrap_or_default()) => {
                    odd_dimension_start = Some(position);
                }
                _ => {}
            },
            Some(Event::Text(formula))
                if is_in_a_formula && is_a_total(&formula.xml10_content()) =>
            {
                scan.layout.totals_rows.add_one(row as usize);
            }
            Some(Event::End(element)) => match element.local_name().as_ref() {
                "f" => is_in_a_formula = false,
                "row" => row = row.saturating_add(1),
                "dimension" => {
                    scan.odd_dimension = odd_dimension_start.map(|start| start..xml.position())
                }
                _ => {}
            },
            Some(_) => {}
        }
    }
    scan.formulas.sort_unstable();
    Ok(scan)
}

fn is_hidden(element: &BytesStart, size: &str) -> Result<bool> {
    Ok(flag(element, "hidden")? == Some(true) || number::<f64>(element, size)? == Some(0.0))
}

/// `B3` is row 2 and column 1.
fn place_of(name: &str) -> Option<(u32, u32)> {
    let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
    if !(1..=3).contains(&letters.len()) {
        return None;
    }
    let column = letters.bytes().fold(0, |column, letter| {
        26 * column + u32::from(letter.to_ascii_uppercase() - b'@')
    });
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column - 1))
}

fn is_a_range(range: &str) -> bool {
    range.split(':').all(|corner| {
        place_of(corner).is_some_and(|(row, column)| row < 1 << 20 && column < 1 << 14)
    })
}

fn merge_of(range: &str) -> Option<Merge> {
    let (first, last) = range.split_once(':')?;
    let ((top, left), (bottom, right)) = (place_of(first)?, place_of(last)?);
    Some(Merge {
        rows: top as usize..bottom as usize + 1,
        columns: left as usize..right as usize + 1,
    })
}

/// Writers differ in the case of a part's name, and in their slashes.
fn find_part(archive: &Archive, path: &str) -> Option<usize> {
    let plain = |path: &str| {
        path.replace('\\', "/")
            .trim_start_matches('/')
            .to_lowercase()
    };
    let wanted = plain(path);
    archive
        .file_names()
        .position(|name| name.is_ok_and(|name| plain(&name) == wanted))
}

fn each_element(
    archive: &mut Archive,
    path: &str,
    mut visit: impl FnMut(&str, &BytesStart) -> Result<()>,
) -> Result<()> {
    let part = find_part(archive, path).ok_or_else(|| unreadable(format!("{path} is missing")))?;
    let mut xml = Xml::new(archive.by_index(part).map_err(unreadable)?);
    while let Some(event) = xml.next_event()? {
        if let Event::Start(element) = event {
            visit(element.local_name().as_ref(), &element)?;
        }
    }
    Ok(())
}
