//! Files as people really save them.

use serde_json::json;

use crate::imports::{assert_errors, tally};
use crate::shop::{Shop, column, new_tenant, sqlite_setup};

const CLEAN: &str =
    "sku,name,price,barcode\n0042,Thé vert,2.20,012345678905\nMIX 1KG,\"Mix, large\",1234.50,\n";

fn utf_16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(bytes_of)
        .collect()
}

#[tokio::test]
async fn every_way_of_saving_a_file_gives_the_same_products() {
    let shop = Shop::empty(sqlite_setup()).await;
    let european = "\u{feff}Spring list;;;\r\n;;;\r\n NAME ;Item No.;Price (CNY);EAN\r\nThé vert;0042 ;2,2;012345678905\r\n\
                    ;;;\r\nMix, large;mix 1kg;1.234,50 ¥;\r\n";
    let tabbed = "\tSKU\tProduct name\tUPC\tMargin\tRetail price\n\t0042\tThé vert\t012345678905\t1\t¥2.20\n\
                  \tMIX 1KG\tMix, large\t\t9\t¥1,234.50";
    let chinese = "商品编码,商品名称,售价（元）,条码\n0042,Thé vert,¥2.2,012345678905\nMIX 1KG,\"Mix, large\",1234.5元,\n";
    let files: [(&str, Vec<u8>); 13] = [
        ("", CLEAN.into()),
        ("", CLEAN.replace('\n', "\r").into()),
        (
            "",
            format!("\n\nProducts\n{CLEAN}\n{CLEAN}")
                .replace("0042", "\"=\"\"0042\"\"\"")
                .into(),
        ),
        (
            "",
            CLEAN
                .replace("\n0", "\n 0")
                .replace("905\n", "905,\n")
                .into(),
        ),
        ("", european.into()),
        (
            "",
            format!("sep=;\n{}", european.trim_start_matches('\u{feff}')).into(),
        ),
        ("?charset=gbk", utf_16(tabbed, u16::to_le_bytes)),
        ("", utf_16(CLEAN, u16::to_be_bytes)),
        ("", chinese.into()),
        (
            "?charset=gbk",
            encoding_rs::GBK
                .encode(&chinese.replace('¥', "￥"))
                .0
                .into(),
        ),
        (
            "?charset=windows-1252",
            encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
        ),
        ("", CLEAN.replace("Mix, large", "Mix,\r\nlarge").into()),
        (
            "?map=price:Hinta&map=sku:REF",
            CLEAN.replace("price", "hinta").replace("sku", "REF").into(),
        ),
    ];
    let expected = json!([
        { "sku": "0042", "name": "Thé vert", "price": 220, "barcode": "012345678905", "category": null, "image_url": null },
        { "sku": "MIX 1KG", "name": "Mix, large", "price": 123_450, "barcode": null, "category": null, "image_url": null },
    ]);
    for (number, (query, file)) in files.into_iter().enumerate() {
        let admin = shop
            .instance
            .client(&new_tenant(&shop.instance, &format!("t{number}"), "CNY").await);
        let report = admin
            .import(&format!("products{query}"), file)
            .await
            .expect(200);
        assert_eq!(
            json!(admin.list("/v1/products").await),
            expected,
            "file {number}"
        );
        assert_eq!(
            report["ignored_columns"],
            if number == 6 {
                json!(["Margin"])
            } else {
                json!([])
            }
        );
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_refused_with_its_cause() {
    let shop = Shop::empty(sqlite_setup()).await;
    let files: [(&str, Vec<u8>, &str); 13] = [
        ("", "\n".into(), "empty"),
        ("", b"PK\x03\x04\x14\0".into(), "workbook"),
        (
            "",
            encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
            "charset=gbk or charset=windows-1252",
        ),
        ("?charset=klingon", CLEAN.into(), "charset"),
        (
            "",
            "Titre\nREF;Nom\n1;Thé".into(),
            "row 2 has `REF`, `Nom`. Name it with map=sku:COLUMN",
        ),
        ("", "sku,EAN,UPC\n1,2,3".into(), "`EAN`, `UPC`"),
        (
            "",
            "sku,Unit price,Retail price\nA,1,2".into(),
            "`Unit price`, `Retail price`",
        ),
        ("?map=price:Prix", CLEAN.into(), "no column `Prix`"),
        ("?map=cost:price", CLEAN.into(), "image_url"),
        (
            "",
            "sku,name,price,notes\nA,A,1,\"oops\nB,B,2,\n".into(),
            "row 2: has a quote that is never closed",
        ),
        ("", format!("sku\n{}", ",".repeat(1 << 20)).into(), "row 2"),
        (
            "",
            CLEAN.repeat(3).replace('\n', "").into(),
            "--data-binary",
        ),
        (
            "",
            (0..50_001)
                .fold("sku,name,price\n".to_owned(), |file, n| {
                    file + &format!("{n},A,1\n")
                })
                .into(),
            "50000",
        ),
    ];
    for (query, file, cause) in files {
        shop.admin
            .import(&format!("products{query}"), file)
            .await
            .expect_problem(422, "invalid", cause);
    }
    let endless = format!("sku\n{}", "A\n".repeat(500_001));
    shop.admin
        .import("products", endless)
        .await
        .expect_problem(413, "too_large", "500000 rows");
    shop.admin
        .post("/v1/imports/products", json!({}))
        .await
        .expect_problem(415, "unsupported_media_type", "text/csv");
    assert!(shop.admin.list("/v1/products").await.is_empty());
}

#[tokio::test]
async fn errors_have_the_row_numbers_that_a_spreadsheet_shows() {
    let shop = Shop::empty(sqlite_setup()).await;
    let file = "sep=,\r\nTitle\r\n\r\nsku,name,price,barcode,notes\r\nA,A,1,,\"two\r\nlines\"\r\n\r\n\
                B,B,\"1,234\",,\r\nC,C,3,50,,\r\nD,#N/A,-1,6.9E12,\r\n,E,1,,\r\n";
    let errors = [
        (6, "price", "ambiguous"),
        (7, "", "more cells"),
        (8, "name", "formula"),
        (8, "price", "negative"),
        (8, "barcode", "lost digits"),
        (9, "sku", "empty"),
    ];
    let report = shop.admin.import("products", file).await.expect(422);
    assert_errors(&report, &errors);
    assert_eq!(tally(&report), [1, 0, 0, 4]);

    let report = shop
        .admin
        .import("products", format!("sku,price\n{}", "A,x\n".repeat(3_000)))
        .await
        .expect(422);
    assert_eq!(
        (
            tally(&report)[3],
            report["errors"].as_array().unwrap().len()
        ),
        (3_000, 1_000)
    );
    assert_eq!(report["errors"][999]["row"], 1_001);
}

#[tokio::test]
async fn options_settle_what_a_file_leaves_open() {
    let shop = Shop::empty(sqlite_setup()).await;
    let route = "products?decimal=point&map=sku:Article&map=name:Article&map=barcode:";
    shop.admin
        .import(route, "Article;Price;Barcode\nSafe;1,234;n/a")
        .await
        .expect(200);
    let safe = shop.admin.get("/v1/products/SAFE").await.expect(200);
    assert_eq!(
        json!([safe["name"], safe["price"], safe["barcode"]]),
        json!(["Safe", 123_400, null])
    );

    let tokyo = shop
        .instance
        .client(&new_tenant(&shop.instance, "tokyo", "JPY").await);
    let file = encoding_rs::SHIFT_JIS
        .encode("sku,name,price\nA,緑茶,\"1,200円\"\nB,水,1.5")
        .0;
    let reply = tokyo
        .post_bytes(
            "/v1/imports/products?skip_invalid=true",
            "text/csv; charset=Shift_JIS",
            file,
        )
        .await;
    assert_errors(&reply.expect(200), &[(3, "price", "JPY")]);
    assert_eq!(
        column(&tokyo.list("/v1/products").await, "price"),
        json!([1_200])
    );
}

#[tokio::test]
async fn a_column_that_only_new_products_need_is_asked_for_with_map() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let hint = "TEA is new, so it needs a price; the file has `sku`, `name`, `Hinta`. Name it with map=price:COLUMN";
    shop.admin
        .import("products", "sku,name,Hinta\nCOLA,Cola,1\nTEA,Tea,2\n")
        .await
        .expect_problem(422, "invalid_rows", hint);
}
