import { getForEdit, post, request, url } from "../api.js";
import { money, parsePrice, priceText } from "../format.js";
import { may, me } from "../session.js";
import { box, button, link } from "../ui/dom.js";
import { confirmDialog, field, formDialog, searchBox, workButton } from "../ui/forms.js";
import { exportButton, heading, named } from "../ui/parts.js";
import { empty, toast } from "../ui/states.js";
import { pagedTable } from "../ui/table.js";

/** @import {Product} from "../types.js" @import {Values} from "../ui/forms.js" @import {Column} from "../ui/table.js" */

export function products() {
  const search = searchBox("Search products", () => list.reload());
  const tools = (/** @type {Product} */ { sku }) =>
    may.administer() &&
    box(
      "",
      workButton("Edit", () => edit(sku, list.reload), "quiet"),
      button("Delete", () => remove(sku, list.reload), "quiet"),
    );
  /** @type {Column<Product>[]} */
  const columns = [
    ["Product", ({ name, sku }) => named(name, sku)],
    ["Category", ({ category }) => category, "roomy"],
    ["Barcode", ({ barcode }) => barcode, "roomy"],
    ["Price", ({ price }) => money(price), "number"],
    ["", tools, "tools"],
  ];
  const params = () => ({ q: search.value });
  const whenEmpty = () =>
    search.value
      ? empty("No product matches.")
      : empty("No products yet.", may.administer() && link(["import"], "Import a product list"));
  const list = pagedTable({ path: ["products"], params, columns, whenEmpty });
  const add = may.administer() && button("New product", () => create(list.reload), "primary");
  const subtitle = "A new name or price reaches every cabinet within seconds.";
  return box(
    "stack",
    heading("Products", subtitle, exportButton("products", params), add),
    box("toolbar", search),
    list.element,
  );
}

/** @param {Partial<Product>} product */
const fields = ({ name, price, barcode, category, image_url }) => [
  field("Name", "name", { value: name ?? "", required: true }),
  field(`Price in ${me.currency}`, "price", { value: priceText(price), required: true, inputMode: "decimal" }),
  field("Barcode", "barcode", { value: barcode ?? "" }),
  field("Category", "category", { value: category ?? "" }),
  field("Image address", "image_url", { value: image_url ?? "", type: "url" }),
];

/** @param {Values} value */
const bodyOf = (value) => ({
  name: value("name"),
  price: parsePrice(value("price"), "Price"),
  barcode: value("barcode") || null,
  category: value("category") || null,
  image_url: value("image_url") || null,
});

/** @param {() => unknown} onDone */
function create(onDone) {
  const submit = async (/** @type {Values} */ value) => {
    await post(url(["products"]), { sku: value("sku"), ...bodyOf(value) });
    toast("Product created.");
    onDone();
  };
  formDialog(
    "New product",
    { action: "Create", submit },
    field("SKU, which cannot be changed later", "sku", { required: true }),
    ...fields({}),
  );
}

/** @param {string} sku @param {() => unknown} onDone */
async function edit(sku, onDone) {
  /** @type {[Product, Record<string, string>]} */
  const [product, headers] = await getForEdit(url(["products", sku]));
  const submit = async (/** @type {Values} */ value) => {
    await request("PATCH", url(["products", sku]), { body: bodyOf(value), headers });
    toast("Product saved.");
    onDone();
  };
  formDialog(`Edit ${sku}`, { action: "Save", submit, reload: () => edit(sku, onDone) }, ...fields(product));
}

/** @param {string} sku @param {() => unknown} onDone */
function remove(sku, onDone) {
  confirmDialog(
    `Delete ${sku}?`,
    "No cabinet may still carry it. Its past sales stay in the ledger.",
    "Delete",
    async () => {
      await request("DELETE", url(["products", sku]));
      toast("Product deleted.");
      onDone();
    },
  );
}
