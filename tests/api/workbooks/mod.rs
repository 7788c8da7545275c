//! Workbooks, in and out.

mod libreoffice;
mod shown;

use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xlsx};
use serde_json::json;

use crate::cases::workbooks::{archive, ods, xlsx, xlsx_sheet};
use crate::exports::export;
use crate::imports::{assert_errors, tally};
use crate::shop::{Shop, column, minutes_ago, movement, sqlite_setup};
use crate::support::Client;

fn one_sheet(rows: &str) -> Vec<u8> {
    xlsx(&[(r#"name="One""#, &xlsx_sheet(rows))])
}

/// Text that a spreadsheet would change or run, in every field that can hold it.
async fn add_awkward_things(admin: &Client) {
    let texts = [
        "=1+1",
        "+49",
        "-007",
        "@A",
        "'=B",
        "\"绿茶\", 5\"",
        "1.5E3",
        "#N/A",
        "00100",
        "1-2",
        "NULL",
        "A<&_x0041_",
        "TRUE",
    ];
    for (text, price) in texts
        .into_iter()
        .zip([115, 123_400, 5, 1_000].into_iter().cycle())
    {
        let product = json!({ "sku": text, "name": text, "price": price, "barcode": text, "category": text, "unit_cost": 7 });
        admin.post("/v1/products", product).await.expect(201);
    }
    admin
        .post(
            "/v1/cabinets",
            json!({ "code": "007", "name": "=A1", "location": "1.10", "tags": ["01"] }),
        )
        .await
        .expect(201);
    let items = texts
        .map(|text| json!({ "sku": text, "price": 99, "low_at": 1, "slots": [{ "slot": text, "capacity": 1_200 }] }));
    admin
        .put("/v1/cabinets/007/assortment", json!({ "items": items }))
        .await
        .expect(200);
    let restock = movement("=in", "restock", &minutes_ago(9), &["=1+1 1100 2020-01-01"]);
    admin.record("007", restock).await.expect(201);
    admin.record_one("007", "sale", "=1+1", 2).await.expect(201);
    admin
        .record_one("007", "waste", "=1+1", 1)
        .await
        .expect(201);
}

#[tokio::test]
async fn every_export_has_a_twin_with_the_same_rows_and_no_formula() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    add_awkward_things(&admin).await;
    for name in
        "products cabinets assortments stock movements pick-list sales losses valuation expiring"
            .split(' ')
    {
        let reply = admin.get(&format!("/v1/exports/{name}.xlsx")).await;
        assert!(
            reply
                .header("content-type")
                .ends_with("spreadsheetml.sheet")
        );
        assert!(
            reply
                .header("content-disposition")
                .contains(&format!("\"{name}"))
        );
        let mut workbook = Xlsx::new(Cursor::new(&reply.body)).unwrap();
        assert!(workbook.worksheet_formula(name).unwrap().is_empty());
        let sheet = workbook.worksheet_range(name).unwrap();
        let csv = export(&admin, &format!("{name}.csv")).await;
        let records = csv::ReaderBuilder::new()
            .has_headers(false)
            .from_reader(csv.as_bytes())
            .into_records();
        let records = Vec::from_iter(records.map(Result::unwrap));
        assert!(records.len() > 1, "{name}");
        assert!(records.len() == sheet.height(), "{name}");
        for (cell, written) in sheet.rows().flatten().zip(records.iter().flatten()) {
            match cell {
                Data::Float(number) => assert_eq!(Ok(*number), written.parse(), "{name}"),
                Data::DateTime(time) => {
                    let (year, month, day, ..) = time.to_ymd_hms_milli();
                    assert!(
                        written.starts_with(&format!("{year}-{month:02}-{day:02}")),
                        "{name}"
                    );
                }
                text => {
                    assert_eq!(
                        text.to_string().trim_start_matches('\''),
                        written.trim_start_matches('\''),
                        "{name}"
                    )
                }
            }
        }
    }
    let body = admin.get("/v1/exports/products.xlsx?q=%3D1").await.body;
    let sheet = Xlsx::new(Cursor::new(body))
        .unwrap()
        .worksheet_range("products")
        .unwrap();
    assert_eq!(
        sheet[1][..3],
        [
            Data::String("=1+1".into()),
            Data::String("=1+1".into()),
            Data::Float(1.15)
        ]
    );
    admin
        .get("/v1/exports/stock.xlsx?cabinets=007")
        .await
        .expect_problem(422, "invalid", "cabinets");
}

#[tokio::test]
async fn a_workbook_of_many_pages_imports_back_unchanged() {
    let setup = sqlite_setup();
    let key = setup.seed("large", 1_005, 11);
    let instance = setup.serve().await;
    let admin = instance.client(&key);
    let file = admin.get("/v1/exports/assortments.xlsx").await.body;
    assert_eq!(
        tally(&admin.import("assortments", file).await.expect(200)),
        [0, 0, 11_055, 0]
    );
}

#[tokio::test]
async fn cells_are_read_by_their_type() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let rows = "Spring list\n\nsku|name|price|barcode\n731|Tea|1.1500000000000001|4006381333931\nPADDED|Two, big|1.230|||a note";
    let padded =
        r#"<table:table-cell office:value-type="float" office:value="42"><office:annotation><text:p>Hm</text:p>
        </office:annotation><text:p>00042</text:p></table:table-cell>"#
            .replace('\n', "");
    for file in [
        one_sheet(&rows.replace("PADDED", r#"<c s="2"><v>42</v></c>"#)),
        ods(&rows.replace("PADDED", &padded)),
    ] {
        let report = admin
            .import("products?dry_run=true&decimal=comma", file)
            .await
            .expect(200);
        let changes = report["changes"].as_array().unwrap();
        let read = changes.iter().map(|change| {
            json!([
                change["row"],
                change["sku"],
                change["after"]["price"],
                change["after"]["barcode"]
            ])
        });
        assert_eq!(
            json!(Vec::from_iter(read)),
            json!([[4, "731", 115, "4006381333931"], [5, "00042", 123, null]])
        );
    }

    let date = r#"<c s="1"><v>45352.375</v></c>"#;
    let cells = [
        date,
        "1234567890123450000",
        r#"<c t="e"><v>#FIELD!</v></c>"#,
        "<c><f>A1</f><v/></c>",
    ];
    let rows = cells
        .iter()
        .fold(format!("sku|price|barcode\nCOLA|{date}"), |rows, cell| {
            format!("{rows}\nCOLA|1|{cell}")
        });
    let causes = [
        "is a date",
        "into a date",
        "lost digits",
        "formula that failed",
        "not been calculated",
    ];
    let errors = Vec::from_iter(
        causes
            .into_iter()
            .zip(2..)
            .map(|(cause, row)| (row, if row == 2 { "price" } else { "barcode" }, cause)),
    );
    assert_errors(
        &admin.import("products", one_sheet(&rows)).await.expect(422),
        &errors,
    );

    let ods_date =
        r#"<table:table-cell office:value-type="date" office:date-value="2024-03-01T09:00:00"/>"#;
    let count = |date| format!("cabinet|sku|qty|counted_at\nLOBBY|COLA|1|{date}");
    for file in [one_sheet(&count(date)), ods(&count(ods_date))] {
        admin.import("counts", file).await.expect(200);
    }
    let counts = admin
        .list("/v1/cabinets/LOBBY/movements?to=2025-01-01T00:00:00Z")
        .await;
    assert_eq!(
        column(&counts, "occurred_at"),
        json!(["2024-03-01T09:00:00Z", "2024-03-01T09:00:00Z"])
    );
}

#[tokio::test]
async fn the_sheet_is_the_one_that_fits_or_is_asked_for() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let [notes, planogram, new, old] = [
        "Read me",
        "cabinet|sku|capacity|price\nLOBBY|COLA|4|9",
        "sku|price\nCOLA|2",
        "sku|price\nCOLA|1",
    ]
    .map(xlsx_sheet);
    let sheets = [
        (r#"name="Notes""#, &*notes),
        (r#"name="Layout""#, &planogram),
        (r#"name="2026""#, &new),
    ];
    let file = xlsx(&[&sheets[..], &[(r#"name="2025" state="hidden""#, &old)]].concat());
    for (route, sheet) in [
        ("products?", "2026"),
        ("assortments?", "Layout"),
        ("products?sheet=2025&", "2025"),
        ("assortments?sheet=LAYOUT&", "Layout"),
    ] {
        let report = admin
            .import(&format!("{route}dry_run=true"), file.clone())
            .await
            .expect(200);
        assert_eq!(
            json!([report["sheet"], report["sheets"]]),
            json!([sheet, ["Notes", "Layout", "2026", "2025"]])
        );
    }
    admin
        .import("products?sheet=2024", file)
        .await
        .expect_problem(422, "invalid", "has `Notes`, `Layout`");
    let two = xlsx(&[sheets[2], (r#"name="2025""#, &old)]);
    admin.import("products", two).await.expect_problem(
        422,
        "invalid",
        "`2026`, `2025`. Choose with sheet=",
    );
    admin
        .import("products", one_sheet(""))
        .await
        .expect_problem(422, "invalid", "empty");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_workbook_that_claims_more_than_it_holds_is_refused_and_the_instance_stays_small() {
    let Shop {
        admin, instance, ..
    } = Shop::stocked(sqlite_setup()).await;
    let sheet = |xml: &str| xlsx(&[(r#"name="One""#, xml)]);
    let repeated = |rows, columns, text: &str| {
        let cell = format!(
            r#"<table:table-cell office:value-type="string" table:number-columns-repeated="{columns}"><text:p>{text}</text:p></table:table-cell>"#
        );
        ods(&format!(
            r#"<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>"#
        ))
    };
    let spaces = sheet(&format!("<sheetData>{}</sheetData>", " ".repeat(64 << 20)));
    let styles = format!(
        "<styleSheet><cellXfs>{}</cellXfs></styleSheet>",
        "<xf/>".repeat(3_000_000)
    );
    let bombs = [
        (
            sheet(r#"<sheetData><row><c r="XFD1048576"><v>1</v></c></row></sheetData>"#),
            "500 columns",
        ),
        (repeated(1_000_000_000, 1, "A"), "may span 500000 cells"),
        (repeated(1, 1_000_000_000, "A"), "may span 500000 cells"),
        (
            repeated(1_000, 400, &"A".repeat(1_000)),
            "MiB or 60 s to read",
        ),
        (spaces.clone(), "unpacks to"),
        (
            with_part(&one_sheet("sku\nA"), "xl/styles.xml", &styles),
            "MiB or 60 s to read",
        ),
    ];
    let peak_mb = || {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", instance.process.id())).unwrap();
        status
            .split_once("VmHWM:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap()
            >> 10
    };
    let before = peak_mb();
    for (file, cause) in bombs {
        assert!(file.len() < 1 << 20);
        admin
            .import("products", file)
            .await
            .expect_problem(413, "too_large", cause);
    }
    admin
        .import("products", understated(spaces))
        .await
        .expect_problem(422, "invalid", "uncompressed size");
    assert!(
        peak_mb() < before + 200,
        "from {before} to {} MB",
        peak_mb()
    );

    let whole = one_sheet("sku|price\nCOLA|1");
    for file in [
        whole[..whole.len() / 2].to_vec(),
        archive(&[("a.txt", "sku")]),
        b"\xD0\xCF\x11\xE0 and no more".into(),
    ] {
        admin.import("products", file).await.expect_problem(
            422,
            "invalid",
            "may be damaged, or have a password",
        );
    }
    admin.import("products", whole).await.expect(200);
}

/// The same archive, whose directory says that its large parts have 100 bytes.
fn understated(mut file: Vec<u8>) -> Vec<u8> {
    for at in 0..file.len() - 28 {
        if file[at..].starts_with(b"PK\x01\x02") && file[at + 27] > 0 {
            file[at + 24..at + 28].copy_from_slice(&100_u32.to_le_bytes());
        }
    }
    file
}

fn with_part(file: &[u8], path: &str, content: &str) -> Vec<u8> {
    let mut zip = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let mut parts = vec![(path.to_owned(), content.to_owned())];
    for index in 0..zip.len() {
        let (mut part, mut text) = (zip.by_index(index).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        parts.push((part.name().unwrap().to_string(), text));
    }
    archive(&Vec::from_iter(
        parts
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_str())),
    ))
}
