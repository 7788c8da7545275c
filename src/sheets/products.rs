//! A product list.

use std::collections::BTreeMap;

use super::Sheet;
use super::columns::Field;
use super::row::{Row, agrees, listed};
use crate::domain::catalogue::product::ProductPatch;
use crate::domain::imports::file::{FromRows, ImportReport, ProductEntry, RowNumber};
use crate::domain::{Ident, Result};

#[derive(Default)]
pub struct Products(BTreeMap<Ident, Gathered>);

#[derive(Default)]
struct Gathered {
    rows: Vec<RowNumber>,
    patch: ProductPatch,
    disputed: Option<&'static str>,
}

impl Sheet for Products {
    type Entry = ProductEntry;
    const FIELDS: &'static [Field] = &[
        Field::SKU,
        Field::optional(
            "name",
            "product name|item name|商品名称|产品名称|名称|品名|商品名|商品名稱|名稱/product|item|title|商品/description",
        ),
        Field::PRICE,
        Field::optional(
            "barcode",
            "ean|ean13|upc|gtin|ean code|upc code|条码|条形码|商品条码|商品条形码|国际条码|條碼",
        ),
        Field::optional(
            "category",
            "product category|分类|类别|品类|商品分类|商品类别|分類/group|product group|type|product type",
        ),
        Field::optional(
            "image_url",
            "image|image link|picture|picture url|photo|photo url|图片|图片链接|图片地址|商品图片",
        ),
        Field::literal("shelf_life_days"),
        Field::literal("unit_cost"),
    ];

    fn add(&mut self, row: &mut Row) {
        let sku = row.text::<Ident>("sku");
        let name = row.name("name");
        let price = row.price("price");
        let barcode = row.text("barcode");
        let category = row.name("category");
        let image_url = row.text("image_url");
        let shelf_life_days = row.whole("shelf_life_days");
        let unit_cost = row.price("unit_cost");
        let Some(sku) = sku.filter(|_| row.is_good()) else { return };
        let Gathered { rows, patch, disputed } = self.0.entry(sku).or_default();
        rows.push(row.number());
        let agreement = [
            ("name", agrees(&mut patch.name, name)),
            ("price", agrees(&mut patch.price, price)),
            ("barcode", agrees(&mut patch.barcode, barcode.map(Some))),
            ("category", agrees(&mut patch.category, category.map(Some))),
            ("image_url", agrees(&mut patch.image_url, image_url.map(Some))),
            ("shelf_life_days", agrees(&mut patch.shelf_life_days, shelf_life_days.map(Some))),
            ("unit_cost", agrees(&mut patch.unit_cost, unit_cost.map(Some))),
        ];
        *disputed = disputed.or(agreement.into_iter().find_map(|(field, agrees)| (!agrees).then_some(field)));
    }

    fn finish(self, report: &mut ImportReport) -> Result<Vec<ProductEntry>> {
        let mut entries = Vec::with_capacity(self.0.len());
        for (sku, Gathered { rows, patch, disputed }) in self.0 {
            match disputed {
                Some(field) => {
                    report.reject(&rows, field, &format!("{} disagree about the {field} of {sku}", listed(&rows)))
                }
                None => entries.push(FromRows { rows, value: (sku, patch) }),
            }
        }
        Ok(entries)
    }
}
