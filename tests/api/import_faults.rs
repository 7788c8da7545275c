//! Files that could be misread. Each gives the clean file's result, or is refused with its cause
//! and stores nothing.

use serde_json::{Value, json};

use crate::exports::export;
use crate::imports::{assert_errors, assert_warnings, assortment, tally};
use crate::shop::{Shop, column, minutes_ago, movement, new_tenant, sqlite_setup};
use crate::support::{Client, Setup};

on_sqlite_and_mysql!(a_code_that_looks_like_a_stored_one_is_refused_naming_both);

pub async fn everything(client: &Client) -> Vec<String> {
    let mut files = Vec::new();
    for name in ["products", "cabinets", "assortments", "stock"] {
        files.push(export(client, &format!("{name}.csv")).await);
    }
    files
}

/// Each case is a route, a file, and a part of the refusal.
pub async fn assert_refused(client: &Client, cases: &[(&str, &str, &str)]) {
    let before = everything(client).await;
    for (route, file, cause) in cases {
        let reply = client.import(route, *file).await;
        assert!(reply.status == 422, "{file}: {}", reply.text());
        assert!(
            reply.json()["detail"].as_str().unwrap().contains(cause),
            "{file}: {}",
            reply.text()
        );
    }
    assert_eq!(everything(client).await, before);
}

pub async fn preview(client: &Client, route: &str, file: &str) -> Value {
    client
        .import(
            &format!(
                "{route}{}dry_run=true",
                if route.contains('?') { '&' } else { '?' }
            ),
            file,
        )
        .await
        .expect(200)
}

#[tokio::test]
async fn the_separator_and_the_header_are_found_without_a_known_heading() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::empty(sqlite_setup()).await;
    let files = [
        ("Tunnus;Nimi;Hinta\n100;Vesi 0,5 l;1,20\n", 1),
        (
            "Tunnus\tNimi\tHinta\n100\tVesi, 0,5 l, PET\t1,20\n101\tMehu, 1,0 l\t2,20\n",
            1,
        ),
        (
            "Tunnus,Nimi,Hinta\n100,Vesi; iso; kylmä; PET,1.20\n101,Mehu,2\n",
            1,
        ),
        ("Tunnus;Nimi;Hinta\n100;Product;1,20\n101;Code;2\n", 1),
        (
            "Tunnus;Nimi;Hinta;\n100;Vesi;1,20;\n101;Mehu;2;uusi\n102;Tee;2;\n",
            1,
        ),
        (
            "Hinnasto, kevät, 2026\nPäivä;1.3.2026;Sivu;1\n\nTunnus;Nimi;Hinta\n100;Vesi 0,5 l;1,20\n101;Mehu;2,20\n",
            4,
        ),
        ("Tunnus;Nimi;Hinta\n100;Vesi;1,20;\n101;Mehu;2,00;\n", 1),
        (";Tunnus;Nimi;Hinta\n1;100;Vesi;1,20\n2;101;Mehu;2\n", 1),
    ];
    for (file, header_row) in files {
        let refusal = admin.import("products", file).await.expect(422);
        let names = column(refusal["columns"].as_array().unwrap(), "name");
        assert_eq!(
            (names, &refusal["header_row"]),
            (json!(["Tunnus", "Nimi", "Hinta"]), &json!(header_row)),
            "{file}"
        );
        let mapped = preview(
            &admin,
            "products?map=sku:Tunnus&map=name:Nimi&map=price:Hinta",
            file,
        )
        .await;
        assert_eq!(
            json!([
                mapped["changes"][0]["sku"],
                mapped["changes"][0]["after"]["price"]
            ]),
            json!(["100", 120])
        );
    }
    let max = admin
        .import("assortments", "Kone;Tuote;Määrä\nA;Max;5\nA;Mini;4\n")
        .await
        .expect(422);
    assert_eq!(max["header_row"], 1);

    let two_tables = "sku~name~price\nA~Old~1\n\nsku~price~name\nB~2~New\n";
    assert_eq!(
        preview(&admin, "products?separator=~&header_row=4", two_tables).await["changes"][0]["after"]
            ["name"],
        "New"
    );
    let cases = [
        (
            "products?header_row=3&separator=~",
            two_tables,
            "row 3 is empty",
        ),
        ("products?header_row=0", two_tables, "header_row"),
        ("products?separator=ab", two_tables, "separator"),
        ("products?sheet=One", two_tables, "is for workbooks"),
        (
            "products",
            "<html>\n<table></table></html>",
            "is HTML or XML",
        ),
    ];
    assert_refused(&admin, &cases).await;
}

#[tokio::test]
async fn a_split_price_is_refused_beside_rows_whose_next_column_has_numbers() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::empty(sqlite_setup()).await;
    let cause = "its comma has split";
    let cases = [
        (
            "products",
            "sku,name,price,cost\nA,Water,1.5,1\nCOLA,Cola,3,50\n",
            cause,
        ),
        (
            "products",
            "sku,name,price,shelf_life_days\nA,Water,1.50,180\nCOLA,Cola,3,50\n",
            cause,
        ),
        (
            "products",
            "sku,name,price,stock\nA,Water,1.50,12\nCOLA,Cola,3,50\n",
            "send decimal=point",
        ),
    ];
    assert_refused(&admin, &cases).await;

    let report = preview(&admin, "products?decimal=point", cases[1].1).await;
    assert_eq!(report["changes"][1]["after"]["shelf_life_days"], 50);
}

#[tokio::test]
async fn a_stray_quote_swallows_no_rows() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let stray = "row 2: has a stray quote";
    let cases = [
        (
            "products",
            "sku,name,price,notes\nA,Cola,1,\"new\nB,Tea,2,\nC,Gum,3,5\"\n",
            stray,
        ),
        (
            "products?skip_invalid=true",
            "sku,name,price,notes\nA,Cola,1,\"new\nB,Tea,2\nC,Gum,3,\"old\" stock\n",
            stray,
        ),
        (
            "products",
            "sku,name,price,notes\nA,Cola,1,\"\nB,Tea,2,\"\n",
            stray,
        ),
        (
            "products",
            "sku;name;price\nA;\"Cola;1,50\nB;Sub 6\";2\n",
            stray,
        ),
        (
            "products",
            "sku,name,price,notes\nCOLA,\"Cola,1,12\" bottle\n",
            stray,
        ),
        (
            "products",
            "sku,name,price,\"notes\nA,Cola,1,\nB,Tea,2,6\"\nC,Gum,3,\n",
            "row 1: has a stray quote",
        ),
        (
            "counts",
            "cabinet\tsku\tqty\tnote\nLOBBY\tCOLA\t1\t\"top\nLOBBY\tCOLA\t2\tlow\"\n",
            stray,
        ),
        (
            "products",
            "sku, name, category\nCOLA,\"Cola, Drinks\nNUTS, Sub 6\", Snacks\n",
            stray,
        ),
        (
            "cabinets",
            "cabinet,name,location,notes\nA,One,Hall,\"new\nB,Two\nC,Three,big\"\n",
            stray,
        ),
        (
            "cabinets",
            "cabinet,name,location\nA,One,\"Hall\nB,Two,Yard\"\n",
            stray,
        ),
    ];
    assert_refused(&admin, &cases).await;
    let wrapped = [
        "sku,name,price,notes\nA,Sub 6\",1,\"cold, fizzy\nred, big, new, canned\"\n",
        "sku,name,price,notes,stock\nA,\"Mix,\nlarge, salted\",1,\"one\nmore, text\",5\n",
        "sku,name,price,notes\nA,Cola,1,\"Sizes:\nsmall, 330 ml, 12 per case, chilled\"\n",
        "sku,name,\"Price\n(USD)\"\nA,\"The \"\"big\"\", one\" ,1\n",
    ];
    for file in wrapped {
        assert_eq!(
            preview(&admin, "products", file).await["changes"][0]["after"]["price"],
            100,
            "{file}"
        );
    }
}

#[tokio::test]
async fn signs_noise_and_words_for_nothing_are_read_as_the_clean_file() {
    let Shop { instance, .. } = Shop::empty(sqlite_setup()).await;
    let admin = instance.client(&new_tenant(&instance, "dansk", "DKK").await);
    let clean = "sku;name;price;barcode;category;unit_cost\nA;Te;12;5701234567899;Drik;1,15\nB;Øl;12,50;96385074;Drik;1,15\n";
    admin.import("products", clean).await.expect(200);
    let file = "sku;name;price;barcode;category;unit_cost\nA;\\N;kr.12;NULL;(null);1.1500000000000001\nB;null;12,50 kr.;n/a;NaN;NULL\n";
    let report = admin.import("products", file).await.expect(200);
    assert_eq!(tally(&report), [0, 0, 2, 0]);
    assert_warnings(
        &report,
        &[
            (2, "no name"),
            (2, "`NULL` is read as no barcode"),
            (2, "no category"),
            (3, "no unit_cost"),
        ],
    );
    assert_warnings(
        &preview(&admin, "products", "sku;category\nA;None\n").await,
        &[(2, "`None` is stored")],
    );
    assert_eq!(
        preview(&admin, "products", "sku;barcode\nA;0000000000000\n").await["changes"],
        json!([])
    );
    assert_refused(
        &admin,
        &[(
            "products",
            "sku;name;price\nNULL;Te;1\n",
            "stands for nothing",
        )],
    )
    .await;
}

const DOUBTFUL_HEADINGS: &[(&str, &str, &str)] = &[
    (
        "products",
        "sku,Sale price,Regular price\nCOLA,1,2\n",
        "`Sale price`, `Regular price`",
    ),
    (
        "products",
        "sku,Price,New price\nCOLA,1,2\n",
        "`Price`, `New price`",
    ),
    (
        "products",
        "sku,Unit price,Verkaufspreis\nCOLA,1,2\n",
        "`Unit price`, `Verkaufspreis`",
    ),
    (
        "products",
        "sku,Price,Retail price\nCOLA,1,2\n",
        "`Price`, `Retail price`",
    ),
    (
        "products",
        "sku,Price in cents\nCOLA,100\n",
        "`Price in cents` may hold it",
    ),
    (
        "products",
        "Code,Artikelnummer,price\nCOLA,NUTS,2\n",
        "`Code`, `Artikelnummer`",
    ),
    (
        "products",
        "sku,Price (net)\nCOLA,1\n",
        "`Price (net)` in row 1 may be something else",
    ),
    (
        "products",
        "sku,Price [excl. VAT]\nCOLA,1\n",
        "may be something else",
    ),
    (
        "products",
        "sku,Price (pack of 24)\nCOLA,1\n",
        "may be something else",
    ),
    (
        "products",
        "sku,Price,Price incl. VAT\nCOLA,1,2\n",
        "`Price`, `Price incl. VAT`",
    ),
    (
        "counts",
        "cabinet,sku,Quantity,Found\nLOBBY,COLA,7,1\n",
        "`Quantity`, `Found`",
    ),
    (
        "products",
        "SKU (supplier),name,price\nX1,Cola,1\n",
        "may be something else",
    ),
    (
        "products",
        "sku,Price,Price\nCOLA,1,2\n",
        "`Price#1`, `Price#2`",
    ),
    (
        "counts",
        "cabinet,sku,Quantity (cases)\nLOBBY,COLA,1\n",
        "may be something else",
    ),
    (
        "counts",
        "cabinet,sku,quantity,Counted\nLOBBY,COLA,7,1\n",
        "`quantity`, `Counted`",
    ),
    (
        "assortments",
        "cabinet,sku,capacity,Position,Fach\nLOBBY,COLA,7,1,A1\n",
        "`Position`, `Fach`",
    ),
    (
        "assortments?mode=replace",
        "cabinet,sku,capacity,Tray slot\nLOBBY,COLA,7,A1\n",
        "`Tray slot` may hold it",
    ),
];

#[tokio::test]
async fn a_heading_that_may_mean_something_else_is_asked_about() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    assert_refused(&admin, DOUBTFUL_HEADINGS).await;
    let settled = [
        ("?map=price:Price%232", "sku;Price;Price\nCOLA;1;2\n"),
        ("?map=price:Price (cost)", "sku,Price (cost)\nCOLA,2\n"),
        ("?map=unit_cost:Price", "sku;Price;Preis\nCOLA;1;2\n"),
        ("", "sku,Price (customer),Machine\nCOLA,2,\n"),
        (
            "",
            "sku,Unit price,Description,Name,Type,Famille\nCOLA,2,Fizzy,Cola,A,B\n",
        ),
        ("", "sku,List price\nCOLA,2\n"),
        ("", "sku;Preis (EK);Preis (VK)\nCOLA;1;2\n"),
        ("", "sku;Price incl. VAT;Price excl. VAT\nCOLA;2;1\n"),
    ];
    for (query, file) in settled {
        assert_eq!(
            preview(&admin, &format!("products{query}"), file).await["changes"][0]["after"]["price"],
            200,
            "{file}"
        );
    }
    preview(
        &admin,
        "assortments?mode=replace&map=slot:",
        DOUBTFUL_HEADINGS[DOUBTFUL_HEADINGS.len() - 1].1,
    )
    .await;
    let for_comparison = preview(
        &admin,
        "assortments?mode=merge",
        "cabinet,sku,List price\nLOBBY,COLA,9\n",
    )
    .await;
    assert_eq!(for_comparison["changes"], json!([]));
}

#[tokio::test]
async fn the_usual_headings_are_known_in_five_more_languages() {
    let Shop { instance, .. } = Shop::empty(sqlite_setup()).await;
    let languages = [
        "sku;name;price;barcode;category;cabinet;slot_position;capacity;low_at;quantity",
        "Artikelnr.;Bezeichnung;Preis;Strichcode;Warengruppe;Automat;Fach;Kapazität;Mindestbestand;Menge",
        "Référence;Désignation;Prix TTC;Code-barres;Catégorie;Distributeur;Emplacement;CAPACITE;Seuil;Qté",
        "Código;Nombre;Precio;Código de barras;Categoría;Máquina;Espiral;Capacidad;Stock mínimo;Cantidad",
        "Codice articolo;Descrizione;Prezzo (€);Codice a barre;Categoria;Distributore;Spirale;Capacità;Scorta minima;Quantità",
        "Código do produto;Nome;Preço;Código de barras;Categoria;Máquina;Mola;Capacidade;Estoque mínimo;Quantidade",
    ];
    let cells = [
        "100",
        "Wasser 0,5 l",
        "1,20",
        "96385074",
        "Kalt",
        "M1",
        "A1",
        "8",
        "2",
        "5",
    ];
    let kinds: [(_, &[usize]); 3] = [
        ("products", &[0, 1, 2, 3, 4]),
        ("assortments", &[5, 6, 0, 7, 8, 2]),
        ("counts", &[5, 0, 9]),
    ];
    let mut results = Vec::new();
    for (number, headings) in languages.iter().enumerate() {
        let admin = instance.client(&new_tenant(&instance, &format!("t{number}"), "EUR").await);
        for (kind, columns) in kinds {
            let row = |cells: &[&str]| {
                Vec::from_iter(columns.iter().map(|&column| cells[column])).join(";")
            };
            let file = format!(
                "{}\n{}\n",
                row(&Vec::from_iter(headings.split(';'))),
                row(&cells)
            );
            assert_eq!(
                admin.import(kind, file).await.expect(200)["ignored_columns"],
                json!([]),
                "{headings}"
            );
        }
        assert_eq!(assortment(&admin, "M1").await[0]["slots"][0]["slot"], "A1");
        results.push(everything(&admin).await);
    }
    assert!(
        results.iter().all(|result| *result == results[0]),
        "{results:?}"
    );
}

async fn a_code_that_looks_like_a_stored_one_is_refused_naming_both(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin
        .import(
            "products",
            "sku,name,price,barcode\n00731,Tea,1,049000006346\n",
        )
        .await
        .expect(200);
    admin
        .import(
            "assortments",
            "cabinet,slot,sku,capacity\n007,010,00731,5\n",
        )
        .await
        .expect(200);
    let cases = [
        (
            "products",
            "sku,name,price\n731,Tea,1\n",
            "`731` is new, and looks like the stored `00731`",
        ),
        (
            "products",
            "sku,name,price\nCOLA\u{200b},Cola,1\n",
            "`COLA<U+200B>` is new, and looks like the stored `COLA`",
        ),
        (
            "products",
            "sku,name,price\nA B,One,1\nA\u{a0}B,Two,1\n",
            "which is new too",
        ),
        (
            "products",
            "sku,barcode\n00731,49000006346\n",
            "`49000006346` looks like the stored `049000006346`",
        ),
        (
            "products",
            "sku,barcode\nCOLA,4006381333931.0\n",
            "was taken for a number",
        ),
        (
            "assortments",
            "cabinet,slot,sku,capacity\n7,010,00731,5\n",
            "`7` is new, and looks like the stored `007`",
        ),
        (
            "assortments",
            "cabinet,slot,sku,capacity\n007,10,00731,5\n",
            "`10` is new, and looks like the stored `010`",
        ),
        (
            "assortments",
            "cabinet,slot,sku,capacity\n007,010,731,5\n",
            "`731` only looks like the stored `00731`",
        ),
        (
            "assortments",
            "cabinet,cabinet_name,sku,capacity\n007,7,00731,5\n",
            "`7` looks like the stored `007`",
        ),
        (
            "cabinets",
            "cabinet,name\nLОBBY,Hall\n",
            "`L<U+041E>BBY` is new, and looks like the stored `LOBBY`",
        ),
        (
            "counts",
            "cabinet,sku,qty\n7,00731,1\n",
            "`7` only looks like the stored `007`",
        ),
        (
            "counts",
            "cabinet,sku,qty\n007,731.0,1\n",
            "`731.0` only looks like the stored `00731`",
        ),
    ];
    assert_refused(&admin, &cases).await;
    assert_warnings(
        &preview(&admin, "products", "sku,barcode\nCOLA,49000006346\n").await,
        &[(2, "lost a zero")],
    );
    for (route, file, _) in [cases[0], cases[5]] {
        assert_eq!(
            admin
                .import(&format!("{route}?allow_lookalikes=true"), file)
                .await
                .expect(200)["created"],
            1
        );
        assert_eq!(admin.import(route, file).await.expect(200)["unchanged"], 1);
    }
}

#[tokio::test]
async fn the_wrong_kind_of_file_is_refused() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    admin
        .record(
            "LOBBY",
            movement("old", "restock", &minutes_ago(1), &["COLA 1 2020-01-01"]),
        )
        .await
        .expect(201);
    admin
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);
    let wrong = [
        ("assortments", "products", "an export of assortments"),
        ("movements", "products", "a ledger"),
        ("stock", "assortments?mode=replace", "an export of stock"),
        ("pick-list", "assortments?mode=replace", "a pick list"),
        ("movements", "assortments?mode=merge", "a ledger"),
        ("movements", "counts", "a ledger"),
        ("pick-list", "counts", "a pick list"),
        ("expiring", "counts", "what expires"),
        ("stock", "cabinets?only_edited=false", "what cabinets hold"),
    ];
    for (name, route, cause) in wrong {
        assert_refused(
            &admin,
            &[(route, &export(&admin, &format!("{name}.csv")).await, cause)],
        )
        .await;
    }
    for headings in [
        "Device,Capacity",
        "Selection,Par level",
        "Machine name,x",
        "tag,x",
    ] {
        assert_refused(
            &admin,
            &[(
                "products",
                &format!("{headings},sku,price\nA,1,COLA,9\n"),
                "a file of assortments",
            )],
        )
        .await;
    }
    let combined = "Automat;Artikelnr;Preis\nLOBBY;COLA;9\n";
    assert_refused(
        &admin,
        &[
            ("products", combined, "map=price:Preis"),
            ("cabinets", "Code,Name,Price\nA,Tea,1\n", "products"),
        ],
    )
    .await;
    assert_eq!(
        preview(&admin, "products?map=price:Preis", combined).await["updated"],
        1
    );
}

#[tokio::test]
async fn no_part_of_a_count_passes_for_the_whole() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let second_rows = [
        ",,COLA,2",
        ",LOBBY,,2",
        ",,,2",
        ",NULL,COLA,2",
        ",〃,COLA,2",
        ",COLA,2",
        "top, left,LOBBY,COLA,2",
        ",LOBBY,COLA\u{200b},2",
    ];
    for second in second_rows {
        let file = format!("note,cabinet,sku,qty\n,LOBBY,COLA,1\n{second}\n");
        let report = shop
            .admin
            .import("counts?skip_invalid=true", file)
            .await
            .expect(200);
        assert_eq!(tally(&report), [0, 0, 0, 2], "{second}");
        assert!(
            report["errors"][0]["detail"]
                .as_str()
                .unwrap()
                .contains("only part of the count of COLA")
        );
    }
    let file = "cabinet,sku,qty\nLOBBY,COLA,1\n,COLA,2\nLOBBY,NUTS,3\n";
    assert_errors(
        &shop.admin.import("counts", file).await.expect(422),
        &[(3, "cabinet", "is empty")],
    );
    shop.admin
        .import("counts?skip_invalid=true", file)
        .await
        .expect(200);
    assert_eq!(
        [shop.quantity("COLA").await, shop.quantity("NUTS").await],
        [7, 3]
    );
}
