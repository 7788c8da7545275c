//! The cells of an .ods workbook. calamine holds all of one in memory, which 500,000 rows would not fit.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::grid::{Grid, shown};
use super::{Value, unreadable};
use crate::domain::Result;
use crate::domain::limits::{FILE_COLUMNS, ROW_BYTES};

#[derive(Clone)]
enum Cell {
    Text(String),
    Number(String),
    Date(String),
}

struct Content<R> {
    xml: Reader<R>,
}

pub fn read(content: impl Read, grid: &mut Grid<impl Write>) -> Result<()> {
    let mut content = Content { xml: Reader::from_reader(BufReader::new(content)) };
    content.xml.config_mut().expand_empty_elements = true;
    let mut style = None;
    let mut hidden_styles = HashSet::new();
    let mut row = 0_usize;
    let mut buffer = Vec::new();
    loop {
        let element = match content.next(&mut buffer)? {
            Event::Start(element) => element,
            Event::Eof => return Ok(()),
            _ => continue,
        };
        match element.name().as_ref() {
            "style:style" => style = attribute(&element, "style:name")?,
            "style:table-properties" if attribute(&element, "table:display")?.as_deref() == Some("false") => {
                hidden_styles.extend(style.take());
            }
            "table:table" => {
                let is_hidden = attribute(&element, "table:style-name")?.is_some_and(|it| hidden_styles.contains(&it));
                if !grid.begin_sheet(&attribute(&element, "table:name")?.unwrap_or_default(), !is_hidden)? {
                    content.skip(&element)?;
                }
                row = 0;
            }
            "table:table-row" => {
                let end = row.saturating_add(repeats(&element, "table:number-rows-repeated")?);
                let cells = content.row()?;
                for row in (row..end).take_while(|_| !cells.is_empty()) {
                    cells.iter().try_for_each(|(column, cell)| grid.put(row, *column, cell.value()))?;
                }
                row = end;
            }
            "table:shapes" | "table:tracked-changes" | "table:dde-links" => content.skip(&element)?,
            _ => {}
        }
    }
}

impl<R: BufRead> Content<R> {
    fn next<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Result<Event<'b>> {
        buffer.clear();
        self.xml.read_event_into(buffer).map_err(unreadable)
    }

    fn skip(&mut self, element: &BytesStart) -> Result<()> {
        self.xml.read_to_end_into(element.name(), &mut Vec::new()).map(drop).map_err(unreadable)
    }

    /// The cells that hold anything, with their columns.
    fn row(&mut self) -> Result<Vec<(usize, Cell)>> {
        let mut cells = Vec::new();
        let mut column = 0_usize;
        let mut buffer = Vec::new();
        loop {
            let element = match self.next(&mut buffer)? {
                Event::Start(element) => element,
                Event::End(_) => return Ok(cells),
                Event::Eof => return Err(unreadable("it ends inside a row")),
                _ => continue,
            };
            let end = column.saturating_add(repeats(&element, "table:number-columns-repeated")?);
            let cell = Cell::new(&element, self.text()?)?;
            // One past the limit is enough to be refused.
            if !cell.value().shown().trim().is_empty() && cells.len() <= FILE_COLUMNS {
                cells.extend((column..end).take(FILE_COLUMNS + 1).map(|column| (column, cell.clone())));
            }
            column = end;
        }
    }

    /// What the cell that has just begun shows, without its comments and drawings.
    fn text(&mut self) -> Result<String> {
        let mut text = String::new();
        let mut depth = 0;
        let mut buffer = Vec::new();
        loop {
            match self.next(&mut buffer)? {
                Event::Start(element) if !element.name().as_ref().starts_with("text:") => self.skip(&element)?,
                Event::Start(element) => {
                    depth += 1;
                    match element.name().as_ref() {
                        "text:p" | "text:line-break" if !text.is_empty() => text.push('\n'),
                        "text:tab" => text.push('\t'),
                        "text:s" => text.push_str(&" ".repeat(repeats(&element, "text:c")?.min(ROW_BYTES))),
                        _ => {}
                    }
                }
                Event::Text(part) if depth > 0 => text.push_str(&part.xml10_content()),
                Event::GeneralRef(name) => {
                    text.push_str(&unescape(&format!("&{};", name.xml10_content())).map_err(unreadable)?)
                }
                Event::End(_) if depth == 0 => return Ok(text),
                Event::End(_) => depth -= 1,
                Event::Eof => return Err(unreadable("it ends inside a cell")),
                _ => {}
            }
        }
    }
}

impl Cell {
    fn new(element: &BytesStart, text: String) -> Result<Self> {
        if attribute(element, "calcext:value-type")?.as_deref() == Some("error") {
            return Ok(Self::Text("#VALUE!".into()));
        }
        let value = |name| attribute(element, name).map(Option::unwrap_or_default);
        Ok(match value("office:value-type")?.as_str() {
            "float" | "currency" | "percentage" => {
                let number = shown(value("office:value")?.parse().map_err(unreadable)?);
                // A format such as `00000` is how people keep a code's zeros in sight.
                let is_padded = text != number && text.trim_start_matches('0') == number && !number.contains('.');
                if is_padded { Self::Text(text) } else { Self::Number(number) }
            }
            "date" => Self::Date(value("office:date-value")?),
            "time" => Self::Date(text),
            _ => Self::Text(attribute(element, "office:string-value")?.unwrap_or(text)),
        })
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Text(text) => Value::Text(text),
            Self::Number(number) => Value::Number(number),
            Self::Date(date) => Value::Date(date),
        }
    }
}

fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>> {
    // Unchecked, it allocates nothing.
    let mut attributes = element.attributes();
    for attribute in attributes.with_checks(false) {
        let attribute = attribute.map_err(unreadable)?;
        if attribute.key.as_ref() == name {
            return Ok(Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(unreadable)?.into()));
        }
    }
    Ok(None)
}

fn repeats(element: &BytesStart, name: &str) -> Result<usize> {
    attribute(element, name)?.map_or(Ok(1), |count| count.parse().map_err(unreadable))
}
