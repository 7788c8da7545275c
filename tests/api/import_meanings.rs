//! Files whose cells mean something else than they seem to. Each gives what was meant, or a 422
//! that stores nothing.

use serde_json::{Value, json};

use crate::exports::export;
use crate::import_edits::edited;
use crate::import_faults::{assert_refused, preview};
use crate::imports::{assert_warnings, assortment, tally};
use crate::shop::{Shop, column, new_tenant, report, sqlite_setup};
use crate::support::Client;

async fn first_product(client: &Client, route: &str, file: &str) -> Value {
    let report = preview(client, route, file).await;
    assert_eq!(
        report["changes"].as_array().unwrap().len(),
        1,
        "{file}: {report}"
    );
    report["changes"][0]["after"].clone()
}

#[tokio::test]
async fn a_row_that_is_not_data_is_never_stored() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let totals = "looks like a row of totals";
    let cases = [
        (
            "products",
            "sku,name,price\nA,Tea,1.20\nTotal,Total,1.20\n",
            totals,
        ),
        (
            "products",
            "sku;name;price\nA;Tee;1,20\nGesamtergebnis:;1;1,20\n",
            totals,
        ),
        (
            "products",
            "sku,name,price\nA,Tea,1.20\n,Drinks total,1.20\n",
            totals,
        ),
        ("cabinets", "cabinet,name\nA,Hall\n合计,1\n", totals),
        (
            "cabinets",
            "cabinet,name\nA,Hall\nPage 1 of 2,\n",
            "looks like a note",
        ),
        (
            "cabinets",
            "cabinet,name\nA,Hall\n-----\n",
            "looks like a note",
        ),
        (
            "cabinets?skip_invalid=true",
            "cabinet,name,location\nA,Hall,East\ncabinet,location,name\nB,West,Gym\n",
            "another table",
        ),
        (
            "products",
            ",,Old\nsku,name,Price\nCOLA,Cola,1.20\n",
            "`Old Price` in row 2 may be something else",
        ),
        (
            "products?skip_invalid=true",
            "sku,name,Price\n,,net\nCOLA,Cola,1.20\n",
            "may be something else",
        ),
        (
            "counts",
            ",,Sold\ncabinet,sku,Qty\nLOBBY,COLA,1\n",
            "`Sold Qty`",
        ),
    ];
    assert_refused(&admin, &cases).await;

    let two_prices = [
        ",,Purchase,Selling\nSKU,Name,Price,Price\nA,Tea,0.40,1.20\n",
        "SKU,Name,Price,\n,,Purchase,Selling\nA,Tea,0.40,1.20\n",
        "SKU,Name,Purchase,Selling\n,,Price,Price\nA,Tea,0.40,1.20\n",
        "SKU,Name,Cost,Price\nArtikelnummer,Bezeichnung,EK,Preis\nA,Tea,0.40,1.20\n",
        "Supplier price list\nSKU,Name,Cost,Price\n,,USD,USD\nA,Tea,0.40,1.20\nsku,name,cost,price\n",
    ];
    for file in two_prices {
        let tea = first_product(&admin, "products", file).await;
        assert_eq!(
            json!([tea["unit_cost"], tea["price"]]),
            json!([40, 120]),
            "{file}"
        );
    }
    let purchase = first_product(&admin, "products", ",Purchase\nSKU,Price\nCOLA,0.40\n").await;
    assert_eq!(purchase, json!({ "unit_cost": 40 }));
    let meant = "sku,name,price\nTOTAL,Total yoghurt,1.20\n";
    assert_eq!(
        first_product(&admin, "products?allow_lookalikes=true", meant).await["price"],
        120
    );
}

#[tokio::test]
async fn money_in_another_currency_or_unit_is_refused() {
    let Shop { instance, .. } = Shop::empty(sqlite_setup()).await;
    let admin = instance.client(&new_tenant(&instance, "euro", "EUR").await);
    admin
        .import("products", "sku;name;price;currency\nA;Tea;3,50 €;EUR\n")
        .await
        .expect(200);
    let files = [
        "sku;price\nA;¥350\n",
        "sku;cost\nA;$1.20\n",
        "sku;price\nA;3.50 CHF\n",
        "sku;Price (USD)\nA;3.50\n",
        "sku;Price £\nA;3.50\n",
        "sku;price;Currency\nA;350;JPY\n",
        "All prices in USD\n\nsku;price\nA;3.50\n",
        "sku;price\n;JPY\nA;350\n",
    ];
    assert_refused(
        &admin,
        &files.map(|file| ("products", file, "is in another currency")),
    )
    .await;
    let others = [
        (
            "assortments",
            "cabinet;sku;capacity;price\nX;A;5;£2\n",
            "is in another currency",
        ),
        (
            "products",
            "sku;Price (cents)\nA;350\n",
            "is in minor units",
        ),
        (
            "products?map=price:Price in cents",
            "sku;Price in cents\nA;350\n",
            "is in minor units",
        ),
    ];
    assert_refused(&admin, &others).await;
    assert_eq!(
        first_product(&admin, "products", "sku;Price (USD);Price (EUR)\nA;5;4\n").await["price"],
        400
    );
}

const SHIFTED_OR_GARBLED: &[(&str, &str, &str)] = &[
    (
        "products",
        "sku,name,price,barcode\nA,Tea,3,50\n",
        "`3` and `50`",
    ),
    (
        "products",
        "sku,name,price,category\nA,Tea,3,5\n",
        "`3` and `5`",
    ),
    (
        "products",
        "sku,name,price,notes\nA,Tea,$1,234.50\n",
        "`$1` and `234.50`",
    ),
    (
        "products",
        "sku,name,price,unit_cost\nA,Tea,3,50\n",
        "`3` and `50`",
    ),
    (
        "products",
        "sku,name,price,unit_cost\nA,Tea,3,5\n",
        "`3` and `5`",
    ),
    (
        "products",
        "sku,name,price,notes\nA,Cola 0,5,1.20\n",
        "`Cola 0` and `5`",
    ),
    (
        "products",
        "sku,name,price\nCOLA,1.20\n",
        "a cell is missing",
    ),
    (
        "assortments",
        "cabinet,sku,capacity,price,low_at\nLOBBY,NUTS,60,3,50\n",
        "`3` and `50`",
    ),
    (
        "counts",
        "cabinet,sku,qty,notes\nLOBBY,COLA,1,200\n",
        "`1` and `200`",
    ),
    (
        "products",
        "sku,name,price\nA,\"Cola\" Zero,1\n",
        "has quotes",
    ),
    (
        "products",
        "sku,name,price\nA,\"Sub 6\\\" long\",1\n",
        "has quotes",
    ),
    ("products", "sku,name,price\nA,“Cola”,1\n", "has quotes"),
    (
        "products",
        "'sku','name','price'\n'A','Cola',1\n",
        "has quotes",
    ),
];

#[tokio::test]
async fn a_shifted_or_garbled_row_is_refused_and_a_quoted_one_is_read() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    assert_refused(&admin, SHIFTED_OR_GARBLED).await;

    let read = [
        ("products", "sku,name,price\nA, \"Cola\",3\n", "Cola"),
        (
            "products",
            "sku, name, price\nA, \"Cola, \"\"big\"\"\", 3\n",
            "Cola, \"big\"",
        ),
        (
            "products",
            "sku,price,name\nA,3,\"Cola,\nZero\"\n",
            "Cola, Zero",
        ),
        ("products", "sku,name,price,unit_cost\nA,Cola,3,1\n", "Cola"),
        (
            "products",
            "sku,name,price,unit_cost\nA,Cola,3.0,50\n",
            "Cola",
        ),
        (
            "products?decimal=point",
            "sku,name,price,shelf_life_days\nA,Cola,3,30\n",
            "Cola",
        ),
        (
            "products",
            "sku;name;price;stock\nA;Lay's 'n' dip;3;50\n",
            "Lay's 'n' dip",
        ),
    ];
    for (route, file, name) in read {
        let product = first_product(&admin, route, file).await;
        assert_eq!(
            json!([product["name"], product["price"]]),
            json!([name, 300]),
            "{file}"
        );
    }
    let wrapped = first_product(
        &admin,
        "cabinets",
        "cabinet,name,location\nA,\"Hall\nEast, 2nd floor\",Yard\n",
    )
    .await;
    assert_eq!(wrapped["name"], "Hall East, 2nd floor");
}

#[tokio::test]
async fn a_column_that_holds_a_figure_is_read_or_asked_about() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    for headings in [
        "Cost,Shelf Life Days",
        "Purchase price,Shelf life (days)",
        "Einkaufspreis,Haltbarkeit in Tagen",
    ] {
        let cola = first_product(
            &admin,
            "products",
            &format!("sku,{headings}\nCOLA,1.20,90\n"),
        )
        .await;
        assert_eq!(
            cola,
            json!({ "unit_cost": 120, "shelf_life_days": 90 }),
            "{headings}"
        );
    }
    let filled = first_product(&admin, "assortments", "cabinet,sku,Fill To\nLOBBY,COLA,8\n").await;
    assert_eq!(filled["fill_to"], 8);
    let cases = [
        (
            "products",
            "sku,name,Shelf life\nCOLA,Cola,6\n",
            "map=shelf_life_days:Shelf life",
        ),
        (
            "products",
            "sku,name,Landed cost\nCOLA,Cola,1.20\n",
            "map=unit_cost:Landed cost",
        ),
        ("products", "sku,Hinta\nCOLA,1.20\n", "has only codes"),
        (
            "assortments",
            "cabinet,sku,capacity,Tray\nLOBBY,COLA,8,B2\n",
            "map=slot:Tray",
        ),
        (
            "counts",
            "cabinet,sku,qty,Date\nLOBBY,COLA,1,2026-01-01\n",
            "map=counted_at:Date",
        ),
    ];
    assert_refused(&admin, &cases).await;
    assert_warnings(
        &preview(&admin, "counts?map=counted_at:", cases[4].1).await,
        &[],
    );
}

#[tokio::test]
async fn a_count_takes_dates_in_any_order_that_is_certain() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let admin = &shop.admin;
    let cases = [
        ("counts", "03/04/2031|03/04/2031", None),
        (
            "counts",
            "03/04/2031|14/04/2031",
            Some(["2031-04-03", "2031-04-14"]),
        ),
        (
            "counts",
            "03/04/2031|04/14/2031",
            Some(["2031-03-04", "2031-04-14"]),
        ),
        (
            "counts?date_order=ymd",
            "31.03.04|31.04.14",
            Some(["2031-03-04", "2031-04-14"]),
        ),
        (
            "counts",
            "4 Mar 2031|Apr 14 2031",
            Some(["2031-03-04", "2031-04-14"]),
        ),
    ];
    for (route, dates, days) in cases {
        let (first, second) = dates.split_once('|').unwrap();
        let file = format!(
            "cabinet,sku,qty,Best before\nLOBBY,COLA,2,{first}\nLOBBY,COLA,3,{second}\nLOBBY,COLA,1,\n"
        );
        let Some([first, second]) = days else {
            assert_refused(admin, &[(route, &file, "date_order=dmy")]).await;
            continue;
        };
        admin.import(route, file).await.expect(200);
        let lots = report(admin, "expiring?by=2040-01-01", "expires_on quantity").await;
        assert_eq!(
            (lots, shop.quantity("COLA").await),
            (json!([[first, 2], [second, 3]]), 6),
            "{dates}"
        );
    }

    let last_year = jiff::Timestamp::now().in_tz("UTC").unwrap().year() - 1;
    let count = |at: &str| format!("cabinet,sku,qty,counted_at\nLOBBY,NUTS,1,{at}\n");
    let year_first = count(&format!("{}.12.14 09:00", last_year % 100));
    assert_refused(admin, &[("counts", &year_first, "is ambiguous")]).await;
    admin
        .import("counts?date_order=ymd", year_first)
        .await
        .expect(200);
    admin
        .import("counts", count(&format!("14 Mar {last_year} 09:00")))
        .await
        .expect(200);
    let counts = admin
        .list(&format!(
            "/v1/cabinets/LOBBY/movements?to={last_year}-12-15T00:00:00Z"
        ))
        .await;
    let times = ["12-14", "03-14"].map(|day| format!("{last_year}-{day}T09:00:00Z"));
    assert_eq!(column(&counts, "occurred_at"), json!(times));
}

#[tokio::test]
async fn a_refusal_names_what_the_file_really_is() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let stock = export(&admin, "stock.csv").await;
    let products = export(&admin, "products.csv").await;
    let cases = [
        (
            "products",
            "<meta charset=utf-8>\n<table><tr><td>sku</td></tr></table>",
            "is HTML",
        ),
        ("products", "\u{feff}<!-- list -->\n<div><TABLE>", "is HTML"),
        ("products", "%PDF-1.7\n", "is a PDF"),
        ("products", "[\n  {\"sku\": \"A\"}\n]", "is JSON"),
        (
            "products",
            &stock,
            "is an export of stock; send it to /v1/imports/counts",
        ),
        ("counts", &products, "is an export of products"),
    ];
    assert_refused(&admin, &cases).await;
    let in_latin_1 = b"<html>\n<table><tr><td>Th\xe9</td></tr></table>".to_vec();
    admin
        .import("products", in_latin_1)
        .await
        .expect_problem(422, "invalid", "is HTML");
    let zipped = crate::cases::workbooks::archive(&[("list.csv", "sku\nA")]);
    admin
        .import("products", zipped)
        .await
        .expect_problem(422, "invalid", "is a ZIP archive");
}

#[tokio::test]
async fn an_edit_of_an_export_does_what_it_looks_like() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let slots_of_cola = async || assortment(&admin, "LOBBY").await[0]["slots"].clone();
    let file = export(&admin, "assortments.csv").await;
    let moved = edited(&file, ",A1,", ",B2,");
    for _ in 0..2 {
        admin.import("assortments", &*moved).await.expect(200);
        assert_eq!(
            slots_of_cola().await,
            json!([{ "slot": "B2", "capacity": 10 }])
        );
    }
    assert_refused(
        &admin,
        &[(
            "assortments",
            &edited(&file, ",A1,", ",C3,"),
            "has moved to another slot",
        )],
    )
    .await;

    let file = export(&admin, "assortments.csv").await;
    let copied = format!(
        "{file}{}\n",
        file.lines().nth(1).unwrap().replace(",B2,", ",B3,")
    );
    admin.import("assortments", copied).await.expect(200);
    assert_eq!(
        column(slots_of_cola().await.as_array().unwrap(), "slot"),
        json!(["B2", "B3"])
    );

    // A price that was agreed for one cabinet stays, though it happens to be the list price.
    admin
        .import("assortments", "cabinet,sku,price\nLOBBY,NUTS,2.00\n")
        .await
        .expect(200);
    admin
        .patch(
            "/v1/products/NUTS",
            json!({ "price": 250, "category": "Snacks" }),
        )
        .await
        .expect(200);
    assert_eq!(admin.poll("LOBBY").await.item("NUTS")["price"], 200);
    let file = export(&admin, "assortments.csv").await;
    admin
        .import("assortments", edited(&file, ",2.00,", ",,"))
        .await
        .expect(200);
    assert_eq!(admin.poll("LOBBY").await.item("NUTS")["price"], 250);

    let products = export(&admin, "products.csv").await;
    assert_eq!(
        tally(
            &admin
                .import("products", edited(&products, "Snacks", ""))
                .await
                .expect(200)
        ),
        [0, 1, 1, 0]
    );
    assert_eq!(
        admin.get("/v1/products/NUTS").await.expect(200)["category"],
        Value::Null
    );
    let stock = export(&admin, "stock.csv").await;
    let cabinets = export(&admin, "cabinets.csv").await;
    let cases = [
        (
            "products",
            &*edited(&products, ",2.50,", ",,"),
            "has been emptied",
        ),
        (
            "products",
            &edited(&products, "NUTS,", "PEANUTS,"),
            "renames nothing",
        ),
        (
            "cabinets",
            &edited(&cabinets, "LOBBY,", "HALL,"),
            "renames nothing",
        ),
        (
            "counts",
            &edited(&stock, ",5,5,5,", ",5,5,3,"),
            "`balance` has been edited",
        ),
    ];
    assert_refused(&admin, &cases).await;
}
