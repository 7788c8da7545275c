//! An .xlsx workbook, sent while it is written. rust_xlsxwriter yields nothing before the last row, and holds the rows
//! in memory or on disk until then.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::Cell;
use crate::domain::currency::major_units;
use crate::domain::{Error, Result};
use crate::sheets::guard::guarded_from_imports;
use crate::sheets::tags;

/// Excel's limit. Further rows go on in another sheet.
const ROWS_PER_SHEET: usize = 1 << 20;
const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const TYPES: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";
/// What is typed into these stays text, in new rows too.
const TEXT_COLUMNS: [&str; 9] =
    ["cabinet", "cabinet_name", "sku", "name", "barcode", "category", "slot", "location", "tags"];

/// In the order of `styles`.
#[derive(Clone, Copy)]
enum Style {
    Plain,
    Text,
    Money,
    Heading,
}

/// What the archive has written, and has yet to be sent.
#[derive(Clone, Default)]
struct Written(Arc<Mutex<Vec<u8>>>);

pub struct Encoder {
    archive: ZipWriter<StreamWriter<Written>>,
    written: Written,
    name: String,
    headings: Vec<&'static str>,
    decimals: u32,
    sheets: usize,
    /// In the current sheet.
    rows: usize,
}

impl Encoder {
    pub fn new(name: &str, headings: Vec<&'static str>, decimals: u32) -> Result<Self> {
        let written = Written::default();
        let archive = ZipWriter::new_stream(written.clone());
        let mut this = Self { archive, written, name: name.into(), headings, decimals, sheets: 0, rows: 0 };
        this.begin_sheet()?;
        Ok(this)
    }

    pub fn add(&mut self, rows: impl Iterator<Item = Vec<Cell>>) -> Result<Vec<u8>> {
        for row in rows {
            if self.rows == ROWS_PER_SHEET {
                self.end_sheet()?;
                self.begin_sheet()?;
            }
            self.write_row(row, Style::Text)?;
        }
        Ok(self.written.take())
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.end_sheet()?;
        let each_sheet = |line: &dyn Fn(usize) -> String| (1..=self.sheets).map(line).collect::<String>();
        let sheets = each_sheet(&|n| {
            let name = if n == 1 { self.name.clone() } else { format!("{} {n}", self.name) };
            format!(r#"<sheet name="{name}" sheetId="{n}" r:id="sheet{n}"/>"#)
        });
        let links = each_sheet(&|n| link(&format!("sheet{n}"), "worksheet", &format!("worksheets/sheet{n}.xml")));
        let types = each_sheet(&|n| part_type(&format!("worksheets/sheet{n}"), "worksheet"));
        let types = format!(
            r#"<Types xmlns="{PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/>
            <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
            {}{}{types}</Types>"#,
            part_type("workbook", "sheet.main"),
            part_type("styles", "styles"),
        );
        let links_in =
            |links: String| format!(r#"<Relationships xmlns="{PACKAGE}/relationships">{links}</Relationships>"#);
        let workbook = format!(
            r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">
            <bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>"#
        );
        self.begin_part("xl/styles.xml", &styles(self.decimals))?;
        self.begin_part("xl/workbook.xml", &workbook)?;
        self.begin_part("xl/_rels/workbook.xml.rels", &links_in(links + &link("styles", "styles", "styles.xml")))?;
        self.begin_part("_rels/.rels", &links_in(link("workbook", "officeDocument", "xl/workbook.xml")))?;
        self.begin_part("[Content_Types].xml", &types)?;
        self.archive.finish().map_err(Error::internal)?;
        Ok(self.written.take())
    }

    fn begin_sheet(&mut self) -> Result<()> {
        self.sheets += 1;
        self.rows = 0;
        let column = |(heading, n): (&&str, usize)| {
            let style = if TEXT_COLUMNS.contains(heading) { Style::Text } else { Style::Plain } as u8;
            let width =
                if heading.ends_with("name") || heading.ends_with("_at") && *heading != "low_at" { 28 } else { 16 };
            format!(r#"<col min="{n}" max="{n}" width="{width}" customWidth="1" style="{style}"/>"#)
        };
        let columns: String = self.headings.iter().zip(1..).map(column).collect();
        let start = format!(
            r#"<worksheet xmlns="{MAIN}"><sheetViews><sheetView workbookViewId="0">
            <pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>
            </sheetView></sheetViews><cols>{columns}</cols><sheetData>"#
        );
        self.begin_part(&format!("xl/worksheets/sheet{}.xml", self.sheets), &start)?;
        self.write_row(self.headings.iter().map(|&heading| Cell::Text(heading.into())).collect(), Style::Heading)
    }

    fn end_sheet(&mut self) -> Result<()> {
        self.write("</sheetData></worksheet>")
    }

    /// No export has more columns than there are letters.
    fn write_row(&mut self, cells: Vec<Cell>, text_style: Style) -> Result<()> {
        self.rows += 1;
        let row = self.rows;
        let mut xml = format!(r#"<row r="{row}">"#);
        let text = |text: &str| {
            let text = escaped(&guarded_from_imports(text));
            format!(r#"s="{}" t="inlineStr"><is><t>{text}</t></is>"#, text_style as u8)
        };
        for (cell, column) in cells.into_iter().zip('A'..='Z') {
            let content = match cell {
                Cell::Text(value) => text(&value),
                Cell::Tags(tags) => text(&tags::joined(&tags)),
                Cell::Number(number) => format!(r#"s="{}"><v>{number}</v>"#, Style::Plain as u8),
                Cell::Money(minor) => {
                    format!(r#"s="{}"><v>{}</v>"#, Style::Money as u8, major_units(minor, self.decimals))
                }
                Cell::Empty => continue,
            };
            write!(xml, r#"<c r="{column}{row}" {content}</c>"#).map_err(Error::internal)?;
        }
        self.write(&(xml + "</row>"))
    }

    fn begin_part(&mut self, path: &str, xml: &str) -> Result<()> {
        self.archive
            .start_file(path, SimpleFileOptions::default().compression_level(Some(3)))
            .map_err(Error::internal)?;
        self.write(&format!(r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#))
    }

    fn write(&mut self, xml: &str) -> Result<()> {
        self.archive.write_all(xml.as_bytes()).map_err(Error::internal)
    }
}

fn link(id: &str, kind: &str, target: &str) -> String {
    format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
}

fn part_type(part: &str, kind: &str) -> String {
    format!(r#"<Override PartName="/xl/{part}.xml" ContentType="{TYPES}.{kind}+xml"/>"#)
}

fn styles(decimals: u32) -> String {
    let money = major_units(0, decimals);
    let style = |format, font| {
        format!(
            r#"<xf numFmtId="{format}" fontId="{font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>"#
        )
    };
    let font = r#"<sz val="11"/><name val="Calibri"/>"#;
    format!(
        r#"<styleSheet xmlns="{MAIN}"><numFmts count="1"><numFmt numFmtId="164" formatCode="{money}"/></numFmts>
        <fonts count="2"><font>{font}</font><font><b/>{font}</font></fonts>
        <fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
        <borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
        <cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
        <cellXfs count="4">{}</cellXfs>
        <cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"#,
        // 49 is the format that keeps text as text.
        [style(0, 0), style(49, 0), style(164, 0), style(49, 1)].concat()
    )
}

/// `_x0041_` is a workbook's own escape, for characters that XML cannot hold.
fn escaped(text: &str) -> String {
    let xml = quick_xml::escape::partial_escape(text).replace("_x", "_x005F_x");
    xml.replace('\u{fffe}', "_xFFFE_").replace('\u{ffff}', "_xFFFF_")
}

impl Written {
    fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock())
    }
}

impl Write for Written {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sheets::workbook;

    #[test]
    fn rows_past_a_sheets_end_go_on_under_a_new_header() {
        let mut encoder = Encoder::new("stock", vec!["quantity"], 2).unwrap();
        let mut file = encoder.add([vec![Cell::Number(1)]].into_iter()).unwrap();
        encoder.rows = ROWS_PER_SHEET;
        file.extend(encoder.add([vec![Cell::Number(2)]].into_iter()).unwrap());
        file.extend(encoder.finish().unwrap());
        let mut text = Vec::new();
        workbook::unpack(&file, None, &mut text).unwrap();
        let text = String::from_utf8(text).unwrap().replace(['\u{1}', '"'], "");
        assert_eq!(Vec::from_iter(workbook::sheets(&text)), [("stock", "quantity\n1"), ("stock 2", "quantity\n2")]);
    }
}
