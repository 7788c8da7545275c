//! A believable fleet for `stockade seed` and `stockade demo`. The same size always gives the same fleet.

use rand::rngs::StdRng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use crate::domain::Ident;
use crate::domain::catalogue::assortment::{Assortment, AssortmentItem, Slot};
use crate::domain::catalogue::cabinet::NewCabinet;
use crate::domain::catalogue::product::Product;
use crate::domain::ledger::movement::{NewLine, NewMovement};
use crate::domain::scalar::{Barcode, Capacity, Name, Price, Quantity};

/// Name, category, unit and the price of the smallest size.
const GOODS: &[(&str, &str, &str, i64)] = &[
    ("Sparkling Water", "Drinks", "ml", 150),
    ("Oat Bar", "Snacks", "g", 180),
    ("Iced Tea", "Drinks", "ml", 220),
    ("Greek Yoghurt", "Fresh", "g", 260),
    ("Soda", "Drinks", "ml", 200),
    ("Trail Mix", "Snacks", "g", 290),
    ("Smoothie", "Fresh", "ml", 380),
    ("Cookies", "Snacks", "g", 210),
    ("Energy Drink", "Drinks", "ml", 310),
    ("Muffin", "Fresh", "g", 270),
];
const FLAVOURS: &[&str] =
    &["Lemon", "Peach", "Mango", "Cherry", "Coconut", "Apple", "Ginger", "Vanilla", "Orange", "Blueberry"];
const SITES: &[&str] = &[
    "Harbour Tower",
    "Central Station",
    "Riverside Campus",
    "St Anne's Hospital",
    "Northgate Mall",
    "Airport T2",
    "Maple Business Park",
    "City Library",
    "Eastside Gym",
    "Foundry Studios",
    "Lakeview Hotel",
];
const SPOTS: &[&str] = &["Lobby", "Canteen", "East Wing", "Reception", "Lounge", "West Entrance", "Atrium"];

#[derive(Clone, Copy, Debug)]
pub struct SampleFleet {
    pub cabinets: usize,
    /// Per cabinet; at most `products`.
    pub items: usize,
    pub products: usize,
}

impl SampleFleet {
    pub fn product(number: usize) -> Product {
        let (good, category, unit, price) = GOODS[number % GOODS.len()];
        let flavour = FLAVOURS[number / GOODS.len() % FLAVOURS.len()];
        let size = (number / (GOODS.len() * FLAVOURS.len()) % 5) as i64;
        let amount = if unit == "ml" { 250 + 125 * size } else { 40 + 20 * size };
        Product {
            sku: sku(number),
            name: Name(format!("{flavour} {good} {amount} {unit}")),
            price: Price(price + 40 * size),
            // The prefix 2 is reserved for use within a company, so these are nobody's barcodes.
            barcode: Some(Barcode(format!("2{number:012}"))),
            category: Some(Name(category.into())),
            image_url: None,
        }
    }

    /// A cabinet, what it carries, and the count that gives it its opening stock.
    pub fn cabinet(&self, number: usize) -> (NewCabinet, Assortment, NewMovement) {
        let mut rng = StdRng::seed_from_u64(number as u64);
        let site = SITES[number % SITES.len()];
        let spot = SPOTS[number % SPOTS.len()];
        let floor = 1 + number / (SITES.len() * SPOTS.len()) % 20;
        let cabinet = NewCabinet {
            code: Ident::stored(&format!("CAB-{number:04}")),
            name: Name(format!("{site} {spot}")),
            location: Some(Name(format!("{site}, floor {floor}"))),
        };
        // The first product is in every cabinet, so that examples can name it.
        let others = index::sample(&mut rng, self.products - 1, self.items - 1).into_iter().map(|other| other + 1);
        let products: Vec<usize> = std::iter::once(0).chain(others).collect();
        let items: Vec<_> =
            products.iter().enumerate().map(|(place, &product)| item(place, product, &mut rng)).collect();
        let usual_level = rng.random_range(0.25..1.0);
        let lines = items.iter().map(|item| {
            let level: f64 = usual_level + rng.random_range(-0.35..0.35);
            let quantity = Quantity((item.total_capacity() as f64 * level.clamp(0.0, 1.0)).round() as i64);
            NewLine { sku: item.sku.clone(), quantity, price: None }
        });
        let count = NewMovement::count(lines.collect());
        (cabinet, Assortment { items }, count)
    }
}

fn sku(number: usize) -> Ident {
    Ident::stored(&format!("SKU-{number:04}"))
}

fn item(place: usize, product: usize, rng: &mut StdRng) -> AssortmentItem {
    let shelf = char::from(b'A' + (place / 10 % 26) as u8);
    let column = place % 10 + 1 + place / 260 * 10;
    let slot =
        Slot { slot: Ident::stored(&format!("{shelf}{column}")), capacity: Capacity(2 * rng.random_range(4..=10)) };
    AssortmentItem { sku: sku(product), capacity: None, low_at: None, price: None, slots: Some(vec![slot]) }
}
