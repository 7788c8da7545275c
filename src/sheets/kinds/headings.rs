//! What people call each field: in English, Chinese, German, French, Spanish, Italian and Portuguese.
//!
//! Case, accents, spacing and punctuation do not matter. `unless` and `hints` are written without accents.

use crate::sheets::check;
use crate::sheets::read::field::Field;
use crate::sheets::read::field::Holds::{Code, Money, Text, Units};

pub const ROW_CHECK: Field = Field::new(check::HEADING, Code).literal();

pub const SKU: Field = Field {
    usual: "sku code|sku id|product code|product id|product number|item code|item id|item no|item number|article number|\
        article no|商品编码|商品编号|商品代码|产品编码|产品编号|货号|商品货号|sku编码|商品編號|貨號/code|编码|编号",
    more: "product sku|item sku|sku no|sku number|product no|artikelnummer|artikelnr|art nr|artikel id|artikelcode|\
        produktnummer|produktnr|produktcode|référence|référence article|référence produit|réf article|réf produit|\
        code article|code produit|numéro d'article|n° article|ugs|referencia|código de producto|código producto|\
        código del producto|código de artículo|código artículo|cód artículo|codice articolo|codice prodotto|cod articolo|\
        cod art|código do produto|código produto|código do artigo|código artigo|cód produto/código|codice|cód",
    ..Field::new("sku", Code).required()
};

pub const CABINET: Field = Field {
    usual: "cabinet code|cabinet id|cabinet no|cabinet number|machine|machine code|machine id|machine no|machine number|\
        device id|货柜|货柜编号|货柜编码|柜号|柜机编号|设备编号|设备编码|设备号|机器编号|机器号|售货机编号/device|设备",
    more: "vending machine|automat|automatennummer|automatennr|automat nr|automaten id|schrank|gerätenummer|gerätenr|\
        distributeur|code distributeur|n° distributeur|code machine|n° machine|automate|armoire|máquina|\
        código de máquina|código máquina|nº máquina|expendedora|armario|distributore|codice distributore|macchina|\
        codice macchina|código da máquina/gerät|maschine|appareil|dispositivo|equipo|equipamento",
    ..Field::new("cabinet", Code).required()
};

pub const NAME: Field = Field {
    usual: "product name|item name|商品名称|产品名称|名称|品名|商品名|商品名稱|名稱/product|item|title|商品/description",
    more: "bezeichnung|artikelbezeichnung|artikelname|produktname|produktbezeichnung|nom|nom du produit|nom produit|\
        désignation|libellé|nombre|nombre del producto|nombre producto|denominación|nome|nome prodotto|nome del prodotto|\
        denominazione|nome do produto|designação/artikel|produkt|produit|article|producto|artículo|prodotto|articolo|\
        produto|artigo/beschreibung|descripción|descrizione|descrição|product description|item description",
    hints: "name",
    unless: "cabinet|machine|device|brand|category|file",
    ..Field::new("name", Text)
};

const REGULAR_PRICE: &str = "regular price|normal price|standard price|list price|base price|full price|normalpreis|\
    regulärer preis|listenpreis|prix régulier|precio normal|prezzo di listino|preço normal";

/// In a planogram, a list price is there to compare with, and is not the cabinet's own.
pub const PRODUCT_PRICE: Field = Field { least: REGULAR_PRICE, ..PRICE };

pub const PRICE: Field = Field {
    usual: "selling price|sale price|sales price|retail price|vend price|售价|零售价|销售价|销售价格|售價/\
        unit price|价格|单价|商品价格|價格|單價",
    more: "vending price|own price|\
        price override|cabinet price|machine price|verkaufspreis|vk|vk preis|prix de vente|\
        prix vente|prix public|precio de venta|precio venta|pvp|prezzo di vendita|\
        prezzo vendita|preço de venda|preço venda/preis|einzelpreis|stückpreis|bruttopreis|\
        prix|prix unitaire|tarif|precio|precio unitario|prezzo|prezzo unitario|preço|preço unitário|item price|product price",
    contrast: ["sale price|sales price", REGULAR_PRICE],
    rivals: "price incl vat|price inc vat|price including vat|price incl tax|gross price|\
        new price|neuer preis|preis neu|nouveau prix|nuevo precio|precio nuevo|nuovo prezzo|novo preço|新价格|新售价",
    unless: "cost|costs|purchase|buy|buying|wholesale|trade|net|excl|ex|excluding|without|promo|offer|discount|special|\
        member|staff|min|max|msrp|rrp|total|pack|kg|lb|oz|100g|100ml|l|litre|liter|box|dozen|ek|einkauf|netto|exkl|\
        ohne|aktion|angebot|uvp|achat|ht|hors|cout|revient|coste|costo|compra|sin|neto|oferta|acquisto|senza|\
        esclusa|custo|sem|成本|进|采购|批发|促销|会员|不含",
    hints: "price|prices|preis|prix|precio|prezzo|preco|价|價",
    ..Field::new("price", Money)
};

pub const BARCODE: Field = Field {
    usual: "ean|ean13|upc|gtin|ean code|upc code|条码|条形码|商品条码|商品条形码|国际条码|條碼",
    more: "gtin13|gtin14|ean8|upc a|ean upc|upc ean|strichcode|ean nummer|ean nr|code barres|code barre|code à barres|\
        code ean|código de barras|código barras|cód barras|código ean|codice a barre|codice ean",
    unless: "outer|box|umkarton|type|typ",
    hints: "barcode|ean|upc|gtin|barras|barres|barre",
    ..Field::new("barcode", Text)
};

pub const CATEGORY: Field = Field {
    usual: "product category|分类|类别|品类|商品分类|商品类别|分類/group|product group|type|product type",
    more: "categories|category name|kategorie|warengruppe|produktgruppe|artikelgruppe|catégorie|famille|categoría|familia|\
        famiglia/gruppe|groupe|rayon|grupo|gruppo|reparto",
    unless: "tax|vat",
    ..Field::new("category", Text)
};

pub const IMAGE_URL: Field = Field {
    usual: "image|image link|picture|picture url|photo|photo url|图片|图片链接|图片地址|商品图片",
    more: "bild url|bildlink|url de l'image|lien image|url de imagen|url de la imagen|url immagine|url da imagem",
    hints: "image|bild|imagen|immagine|imagem|foto",
    ..Field::new("image_url", Text)
};

pub const SHELF_LIFE_DAYS: Field =
    Field { hints: "shelf|haltbarkeit|保质期", ..Field::new("shelf_life_days", Units).literal() };

pub const UNIT_COST: Field = Field {
    hints: "cost|ek|einkauf|achat|coste|costo|custo|acquisto|成本|进价",
    ..Field::new("unit_cost", Money).literal()
};

pub const CAPACITY: Field = Field {
    usual: "max|maximum|max capacity|max quantity|max qty|max stock|容量|货道容量|最大容量|最大库存/par|par level",
    more: "slot capacity|kapazität|fassungsvermögen|maximalbestand|höchstbestand|max bestand|max menge|capacité|\
        quantité max|quantité maximale|stock max|stock maximum|capacidad|cantidad máxima|stock máximo|capacità|\
        capienza|quantità massima|scorta massima|capacidade|quantidade máxima|estoque máximo/máximo|massimo",
    unless: "ml|cl|l|g|kg|oz|litre|liter",
    ..Field::new("capacity", Units)
};

pub const SLOT: Field = Field {
    usual: "slot no|slot number|slot id|slot code|selection|coil|spiral|lane|货道|货道号|货道编号/position",
    more: "slot position|slot name|slot nr|selection no|selection number|selection code|coil no|coil number|spiral no|\
        lane no|lane number|fach|fachnummer|fachnr|schacht|schachtnummer|schachtnr|spirale|wahlnummer|anwahl|casier|\
        spire|ranura|espiral|carril|selección|selezione|scomparto|spirali|mola|canaleta|seleção/\
        emplacement|posición|posizione|posição|platz",
    unless: "width|height|depth|size|type|capacity|count|breite",
    hints: "slot|slots|selection|coil|spiral|lane|tray|column|channel|position|pos|fach|schacht|货道",
    ..Field::new("slot", Code)
};

pub const LOW_AT: Field = Field {
    usual: "low|low stock|min|minimum|min stock|reorder point|reorder level|threshold|预警值|库存预警|预警库存|最低库存|安全库存",
    more: "min quantity|min qty|minimum stock|minimum quantity|low level|low stock threshold|reorder at|mindestbestand|\
        meldebestand|min bestand|mindestmenge|seuil|seuil d'alerte|stock minimum|stock min|stock d'alerte|stock mínimo|\
        cantidad mínima|punto de pedido|scorta minima|soglia|estoque mínimo|quantidade mínima/mínimo",
    unless: "price|order|age|temp|temperature",
    hints: "low|min|minimum|reorder|threshold|alert|mindest|seuil|minimo|minima",
    ..Field::new("low_at", Units)
};

pub const FILL_TO: Field = Field { hints: "fill|sollbestand", ..Field::new("fill_to", Units).literal() };

pub const CABINET_NAME: Field = Field {
    usual: "machine name|device name|货柜名称|设备名称|机器名称|售货机名称",
    more: "automatenname|gerätename|nom du distributeur|nom de la machine|nombre de la máquina|nombre de máquina|\
        nome distributore|nome del distributore|nome macchina|nome da máquina",
    ..Field::new("cabinet_name", Text)
};

pub const TAG: Field = Field {
    more: "cabinet tag|machine tag|schlagwort|étiquette|etiqueta|etichetta|标签",
    ..Field::new("tag", Code)
};

pub const QUANTITY: Field = Field {
    usual: "qty|count|counted|数量|盘点数量|实盘数量|數量/stock|in stock|on hand|current stock|units|库存|库存数量|当前库存|庫存",
    more: "menge|anzahl|stückzahl|quantité|qté|cantidad|cant|quantità|qtà|quantidade|qtd|qtde/bestand|lagerbestand|stück|\
        stock actuel|nombre|existencias|unidades|giacenza|pezzi|estoque|quantity on hand|qty on hand",
    rivals: "found|recount|ist|counted|\
        counted quantity|counted qty|quantity counted|qty counted|actual|actual count|actual quantity|\
        physical count|new quantity|new count|盘点数量|实盘数量|gezählt|gezählte menge|zählmenge|istbestand|istmenge|\
        quantité comptée|compté|comptage|recuento|conteo|cantidad contada|conteggio|quantità contata|contagem|\
        quantidade contada",
    unless: "restocked|received|missing|short|waste|wasted|damaged|returned|removed|\
        sold|sales|order|ordered|delivered|added|refill|pick|expected|system|book|min|max|box|boxes|packs|kg|soll|\
        verkauft|bestellt|vendu|vendue|theorique|vendida|vendido|cajas|venduta|caixas|账面|销售|箱",
    ..Field::new("quantity", Units).required()
};

/// Only its own name: a `Date` beside a count may as well be the day on which the goods expire.
pub const COUNTED_AT: Field = Field {
    more: "count time|time counted|gezählt am|gezählt um|zählzeitpunkt|compté le|contado el|contato il|contado em|盘点时间",
    unless: "expiry|expires|expiration|exp|best|use|mhd|ablauf|dlc|peremption|caducidad|scadenza|validade|到期",
    hints: "date|time|timestamp|when|datum|uhrzeit|zeit|heure|fecha|hora|data|ora|时间|日期",
    ..Field::new("counted_at", Text)
};

/// In a list of cabinets, a code is a cabinet's.
pub const OWN_CODE: Field = Field { least: "code|id|nummer|nr|código|codice|编号|编码", ..CABINET };

pub const OWN_NAME: Field = Field {
    usual: "cabinet name|machine name|device name|名称|货柜名称|设备名称|机器名称|售货机名称",
    more: "bezeichnung|automatenname|gerätename|nom|nom du distributeur|nom de la machine|nombre|nombre de la máquina|\
        nome|nome distributore|nome macchina|nome da máquina",
    hints: "name",
    ..Field::new("name", Text)
};

pub const LOCATION: Field = Field {
    usual: "standort|aufstellort|emplacement|ubicación|ubicazione|localização|位置|点位/address|site|place|ort|adresse|\
        lieu|dirección|lugar|indirizzo|luogo|posizione|endereço|morada|local|地址|地点",
    hints: "location|address",
    ..Field::new("location", Text)
};

pub const TAGS: Field = Field {
    usual: "tag|labels|schlagworte|schlagwörter|étiquettes|etiquetas|etichette|标签/groups|gruppen|groupes|grupos|gruppi|分组",
    hints: "group|route|gruppe|tour",
    ..Field::new("tags", Text)
};
