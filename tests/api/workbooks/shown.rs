//! What a sheet shows is what is read.

use calamine::{Data, Reader, Xlsx};
use rust_xlsxwriter::{
    ExcelDateTime, Format, Formula, Table, TableColumn, TableFunction, Workbook, Worksheet,
};
use serde_json::{Value, json};

use super::libreoffice::Office;
use super::one_sheet;
use crate::cases::workbooks::{xlsx, xlsx_sheet};
use crate::import_faults::everything;
use crate::shop::{Shop, movement, sqlite_setup};
use crate::support::Client;

/// From rows whose cells `|` separates, with whatever else `finish` does to the sheet.
fn workbook(rows: &str, finish: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (row, line) in (0..).zip(rows.lines()) {
        for (column, cell) in (0..)
            .zip(line.split('|'))
            .filter(|(_, cell)| !cell.is_empty())
        {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    finish(sheet);
    workbook.save_to_buffer().unwrap()
}

fn formatted(rows: &str, (row, column): (u32, u16), code: &str) -> Vec<u8> {
    workbook(rows, |sheet| {
        drop(sheet.set_cell_format(row, column, &Format::new().set_num_format(code)))
    })
}

fn merged(
    rows: &str,
    (top, left): (u32, u16),
    (bottom, right): (u32, u16),
    number: f64,
) -> Vec<u8> {
    workbook(rows, |sheet| {
        sheet
            .merge_range(top, left, bottom, right, "", &Format::new())
            .unwrap();
        sheet.write(top, left, number).unwrap();
    })
}

/// A route, a file, and either each change's SKU with one field, or a part of the refusal.
type Case = (
    &'static str,
    Vec<u8>,
    Result<(&'static str, Value), &'static str>,
);

fn cases() -> Vec<Case> {
    let two = "sku|name|price\nA|Tea|2\nB|Gum";
    let hidden = || {
        workbook("cabinet|sku|qty\nLOBBY|COLA|3\nLOBBY|COLA|6", |sheet| {
            drop(sheet.set_row_hidden(1))
        })
    };
    let grouped = workbook("\nSKU|Name|Price|Tax|Price\nA|Tea|0.4|7|2", |sheet| {
        sheet
            .merge_range(0, 2, 0, 3, "Purchase", &Format::new())
            .unwrap();
    });
    let priced = |code| formatted("sku|name|price\nA|Tea|350", (1, 2), code);
    vec![
        (
            "products",
            merged(two, (1, 2), (2, 2), 2.0),
            Ok(("price", json!([["A", 200], ["B", 200]]))),
        ),
        (
            "products",
            merged(two, (2, 1), (2, 2), 7.0),
            Err("merged with the cell to its left"),
        ),
        (
            "counts",
            merged(
                "cabinet|sku|qty\nLOBBY|COLA\nLOBBY|COLA",
                (1, 2),
                (2, 2),
                8.0,
            ),
            Err("unmerge"),
        ),
        ("products", grouped, Ok(("price", json!([["A", 200]])))),
        (
            "products",
            formatted("sku|name|price\n731|Tea|2", (1, 0), r"000\-000"),
            Ok(("price", json!([["000-731", 200]]))),
        ),
        (
            "products",
            formatted("sku|barcode\nCOLA|49000006346", (1, 1), "000000000000"),
            Ok(("barcode", json!([["COLA", "049000006346"]]))),
        ),
        (
            "products",
            formatted("sku|barcode\nCOLA|4006381333931", (1, 1), "#,##0"),
            Ok(("barcode", json!([["COLA", "4006381333931"]]))),
        ),
        (
            "products",
            priced("[$$-409]#,##0.00"),
            Ok(("price", json!([["A", 35_000]]))),
        ),
        ("products", priced("[$¥-411]#,##0"), Err("another currency")),
        (
            "products",
            priced("0%"),
            Err("the sheet shows this as `35000%`"),
        ),
        ("counts", hidden(), Err("hidden rows 2 with data")),
        (
            "counts?hidden_rows=skip",
            hidden(),
            Ok(("quantity", json!([["COLA", 6]]))),
        ),
        (
            "counts?hidden_rows=read",
            hidden(),
            Ok(("quantity", json!([["COLA", 9]]))),
        ),
        (
            "products",
            workbook("sku|name|price\nCOLA|Cola|9", |sheet| {
                drop(sheet.set_column_hidden(2))
            }),
            Err("`price` is hidden"),
        ),
        (
            "products",
            workbook("Title\nsku|price\nCOLA|9", |sheet| {
                drop(sheet.set_row_hidden(0))
            }),
            Ok(("price", json!([["COLA", 900]]))),
        ),
    ]
}

async fn assert_read_as_shown(admin: &Client, cases: Vec<Case>, kind: &str) {
    let before = everything(admin).await;
    for (number, (route, file, expected)) in cases.into_iter().enumerate() {
        let joint = if route.contains('?') { '&' } else { '?' };
        match expected {
            Ok((field, changes)) => {
                let reply = admin
                    .import(&format!("{route}{joint}dry_run=true"), file)
                    .await;
                let listed = reply.json()["changes"]
                    .as_array()
                    .cloned()
                    .unwrap_or_default();
                let read = Vec::from_iter(
                    listed
                        .iter()
                        .map(|change| json!([change["sku"], change["after"][field]])),
                );
                assert_eq!(
                    (reply.status, json!(read)),
                    (200, changes),
                    "{kind} {number}: {}",
                    reply.text()
                );
            }
            Err(cause) => {
                let reply = admin.import(route, file).await;
                assert!(reply.status == 422, "{kind} {number}: {}", reply.text());
                assert!(
                    reply.text().contains(cause),
                    "{kind} {number}: {}",
                    reply.text()
                );
            }
        }
    }
    assert_eq!(everything(admin).await, before);
}

#[tokio::test]
async fn merges_formats_and_hidden_cells_are_read_as_shown() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    assert_read_as_shown(&admin, cases(), "xlsx").await;
}

#[tokio::test]
#[ignore = "needs LibreOffice: run scripts/test"]
async fn the_other_kinds_of_workbook_are_read_as_shown_too() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let office = Office::new("de-DE", "");
    for kind in ["ods", "xls"] {
        let mut cases = cases();
        let files = office.convert(
            cases.iter().map(|(_, file, _)| file.clone()).collect(),
            "xlsx",
            kind,
        );
        cases
            .iter_mut()
            .zip(files)
            .for_each(|(case, file)| case.1 = file);
        assert_read_as_shown(&admin, cases, kind).await;
    }
}

#[tokio::test]
async fn a_formula_counts_only_once_it_has_been_calculated() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let by_a_library =
        |formula: Formula| workbook("sku|price\nCOLA", |sheet| drop(sheet.write(1, 1, formula)));
    let table = workbook("sku|name|price\nA|Tea|2", |sheet| {
        let columns = [
            TableColumn::new()
                .set_header("sku")
                .set_total_label("Total"),
            TableColumn::new().set_header("name"),
            TableColumn::new()
                .set_header("price")
                .set_total_function(TableFunction::Sum),
        ];
        sheet
            .add_table(
                0,
                0,
                2,
                2,
                &Table::new().set_columns(&columns).set_total_row(true),
            )
            .unwrap();
    });
    let cases = vec![
        (
            "products",
            by_a_library(Formula::new("=1+1")),
            Err("has not been calculated"),
        ),
        (
            "products",
            by_a_library(Formula::new("=1+1").set_result("2")),
            Ok(("price", json!([["COLA", 200]]))),
        ),
        (
            "products",
            one_sheet("sku|price\nCOLA|<c><f>1-1</f><v>0</v></c>"),
            Ok(("price", json!([["COLA", 0]]))),
        ),
        ("products", table, Ok(("price", json!([["A", 200]])))),
    ];
    assert_read_as_shown(&admin, cases, "xlsx").await;
}

#[tokio::test]
async fn the_size_that_a_sheet_states_is_only_a_hint() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let cases = ["A1:XFD1048576", "1:2", "A:B", "A1"].map(|range| {
        let sheet = format!(
            r#"<dimension ref="{range}"/>{}"#,
            xlsx_sheet("sku|price\nCOLA|2")
        );
        (
            "products",
            xlsx(&[(r#"name="One""#, &sheet)]),
            Ok(("price", json!([["COLA", 200]]))),
        )
    });
    assert_read_as_shown(&admin, cases.into(), "xlsx").await;
}

#[tokio::test]
async fn a_date_that_the_spreadsheet_may_have_swapped_is_refused() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let file = workbook(
        "cabinet|sku|qty|expires_on\nLOBBY|COLA|1|14/03/2031\nLOBBY|NUTS|1",
        |sheet| {
            let format = Format::new().set_num_format("mm/dd/yyyy");
            sheet
                .write_with_format(2, 3, ExcelDateTime::from_ymd(2031, 4, 3).unwrap(), &format)
                .unwrap();
        },
    );
    assert_read_as_shown(
        &admin,
        vec![("counts", file, Err("may have swapped its day and month"))],
        "xlsx",
    )
    .await;
}

#[tokio::test]
async fn an_export_has_dates_in_the_tenants_zone_and_its_period_in_its_name() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    admin
        .patch("/v1/settings", json!({ "timezone": "Asia/Shanghai" }))
        .await
        .expect(200);
    admin
        .record(
            "LOBBY",
            movement(
                "17",
                "restock",
                "2026-03-01T20:30:00Z",
                &["COLA 1 2026-04-01"],
            ),
        )
        .await
        .expect(201);
    let period = "from=2026-02-28T16:00:00Z&to=2026-03-31T16:00:00Z";
    let reply = admin
        .get(&format!("/v1/exports/movements.xlsx?{period}"))
        .await;
    assert!(
        reply
            .header("content-disposition")
            .contains("movements-2026-03-01-to-2026-03-31.xlsx")
    );
    let sheet = Xlsx::new(std::io::Cursor::new(&reply.body))
        .unwrap()
        .worksheet_range("movements")
        .unwrap();
    let cell = |heading: &str| &sheet[1][sheet[0].iter().position(|cell| cell == heading).unwrap()];
    let clock = |heading| match cell(heading) {
        Data::DateTime(time) => time.to_ymd_hms_milli(),
        other => panic!("{heading} is {other:?}"),
    };
    assert_eq!(
        [clock("occurred_at"), clock("expires_on")],
        [(2026, 3, 2, 4, 30, 0, 0), (2026, 4, 1, 0, 0, 0, 0)]
    );
    assert!(
        ["id", "recorded_by"]
            .iter()
            .all(|heading| matches!(cell(heading), Data::String(_)))
    );

    let sales = admin.get("/v1/exports/sales.csv?to=2026-03-30").await;
    assert!(
        sales
            .header("content-disposition")
            .contains("sales-2026-03-01-to-2026-03-30.csv")
    );
}
