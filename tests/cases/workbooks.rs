//! Workbooks, made by hand.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in parts {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each sheet is its attributes, and its XML. Style 1 is a date, and 2 pads a number to five
/// digits.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let each = |line: &dyn Fn(usize, &str) -> String| -> String {
        sheets
            .iter()
            .enumerate()
            .map(|(n, (attributes, _))| line(n, attributes))
            .collect()
    };
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let listed =
        each(&|n, attributes| format!(r#"<sheet {attributes} sheetId="{}" r:id="s{n}"/>"#, n + 1));
    let links = each(&|n, _| {
        format!(r#"<Relationship Id="s{n}" Type="{kind}/worksheet" Target="worksheets/{n}.xml"/>"#)
    });
    let root =
        format!(r#"<Relationship Id="w" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>"#);
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs></styleSheet>"#;
    let is_styled = sheets.iter().any(|(_, xml)| xml.contains(" s="));
    let mut parts = vec![
        (
            "_rels/.rels".to_owned(),
            format!("<Relationships>{root}</Relationships>"),
        ),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels".into(),
            format!("<Relationships>{links}</Relationships>"),
        ),
    ];
    parts.extend(is_styled.then(|| ("xl/styles.xml".into(), styles.into())));
    parts.extend(sheets.iter().enumerate().map(|(n, (_, xml))| {
        (
            format!("xl/worksheets/{n}.xml"),
            format!("<worksheet>{xml}</worksheet>"),
        )
    }));
    archive(&Vec::from_iter(
        parts
            .iter()
            .map(|(path, xml)| (path.as_str(), xml.as_str())),
    ))
}

/// From rows whose cells `|` separates. A number is one, and a cell that begins with `<` is XML.
pub fn xlsx_sheet(rows: &str) -> String {
    let cell = |(cell, column): (&str, char), row| match cell {
        xml if xml.starts_with('<') => xml.to_owned(),
        number if number.parse::<f64>().is_ok() => {
            format!(r#"<c r="{column}{row}"><v>{number}</v></c>"#)
        }
        text => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let row = |(line, row): (&str, usize)| {
        format!(
            r#"<row r="{row}">{}</row>"#,
            line.split('|')
                .zip('A'..)
                .map(|template| cell(template, row))
                .collect::<String>()
        )
    };
    format!(
        "<sheetData>{}</sheetData>",
        rows.lines().zip(1..).map(row).collect::<String>()
    )
}

/// As `xlsx_sheet`, for a whole workbook. A row that begins with `<table:table-row` is XML.
pub fn ods(rows: &str) -> Vec<u8> {
    let cell = |cell: &str| {
        let value = match cell.parse::<f64>() {
            _ if cell.starts_with('<') => return cell.to_owned(),
            Ok(_) => format!(
                r#"office:value-type="float" office:value="{cell}" calcext:value-type="float""#
            ),
            Err(_) => r#"office:value-type="string" calcext:value-type="string""#.into(),
        };
        format!("<table:table-cell {value}><text:p>{cell}</text:p></table:table-cell>")
    };
    let row = |line: &str| match line {
        xml if xml.starts_with("<table:table-row") => xml.to_owned(),
        _ => format!(
            "<table:table-row>{}</table:table-row>",
            line.split('|').map(cell).collect::<String>()
        ),
    };
    let rows: String = rows.lines().map(row).collect();
    let content = format!(
        r#"<office:spreadsheet><table:table table:name="One">{rows}</table:table></office:spreadsheet>"#
    );
    archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ])
}
