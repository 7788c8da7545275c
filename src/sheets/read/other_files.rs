//! Files that are no spreadsheet, whatever their names say.

use crate::domain::{Error, Result};

const SAVE_AS_XLSX: &str = "open it in a spreadsheet, and save it as .xlsx";
const ASK_FOR_A_SHEET: &str = "send a workbook or a CSV file";

/// How each begins, what it is, and what to do.
const SIGNATURES: [(&[u8], &str, &str); 8] = [
    (b"%PDF-", "a PDF document", ASK_FOR_A_SHEET),
    (b"\x89PNG", "a picture", ASK_FOR_A_SHEET),
    (b"\xFF\xD8\xFF", "a picture", ASK_FOR_A_SHEET),
    (
        b"\x1F\x8B",
        "compressed with gzip",
        "unpack it, and send the file inside",
    ),
    (
        b"{\\rtf",
        "a document in Rich Text",
        "save it as plain text, or copy its table into a spreadsheet",
    ),
    (b"ID;P", "a SYLK spreadsheet", SAVE_AS_XLSX),
    (b"MIME-Version:", "a web page in HTML", SAVE_AS_XLSX),
    (b"SQLite format", "a database", ASK_FOR_A_SHEET),
];
const MARKUP: [&str; 6] = ["<?xml", "<html", "<!doctype", "<table", "<tr>", "<meta"];
const BYTES_THAT_TELL: usize = 8 << 10;

/// It goes by the bytes, so that the wrong encoding is not blamed.
pub fn refuse(file: &[u8]) -> Result<()> {
    let refusal = |what, remedy| {
        Err(Error::invalid(
            "body",
            format!("is {what}, whatever its name; {remedy}"),
        ))
    };
    // A CSV file may well begin with `ID;Preis`, but it then has no `C;` records.
    let is_sylk = || {
        file.windows(4)
            .take(BYTES_THAT_TELL)
            .any(|start| start == b"\nC;Y" || start == b"\nC;X")
    };
    for (start, what, remedy) in SIGNATURES {
        if file.starts_with(start) && (start != b"ID;P" || is_sylk()) {
            return refusal(what, remedy);
        }
    }
    // Leaving out all but ASCII also leaves out a byte order mark, and the zeros of UTF-16.
    let visible = file
        .iter()
        .take(BYTES_THAT_TELL)
        .filter(|byte| byte.is_ascii_graphic());
    let start: String = visible
        .map(|byte| char::from(byte.to_ascii_lowercase()))
        .collect();
    if start.starts_with('<') && MARKUP.iter().any(|tag| start.contains(tag)) {
        return refusal("HTML or XML", SAVE_AS_XLSX);
    }
    if start.starts_with("{\"") || start.starts_with("[{\"") {
        return refusal("JSON", ASK_FOR_A_SHEET);
    }
    Ok(())
}
