// What a cabinet carries: an editor for admins, and a table for the rest.

import { get, getForEdit, request, url } from "../api.js";
import { inShelfOrder, money, parsePrice, priceText } from "../format.js";
import { may } from "../session.js";
import { box, button, fill, h, redraw } from "../ui/dom.js";
import { form, searchBox, wholeNumber } from "../ui/forms.js";
import { exportButton, named } from "../ui/parts.js";
import { empty, explain, notice, toast } from "../ui/states.js";
import { row, table } from "../ui/table.js";

/** @import {Item, Page, Product, Stock} from "../types.js" @import {Column} from "../ui/table.js" */
/**
 * @typedef {{sku: string, name: string, slots: HTMLInputElement, capacity: HTMLInputElement,
 *   lowAt: HTMLInputElement, price: HTMLInputElement, stored: Item}} Entry
 */

/** @param {string} code */
export async function assortment(code) {
  const where = url(["cabinets", code, "assortment"]);
  /** @type {[[{items: Item[]}, Record<string, string>], Stock]} */
  const [[{ items }, headers], stock] = await Promise.all([getForEdit(where), get(url(["cabinets", code, "stock"]))]);
  const polled = new Map(stock.items.map((item) => [item.sku, item]));
  const placed = items.map((item) => ({ sku: item.sku, slots: item.slots.map(({ slot }) => slot), item }));
  const ordered = inShelfOrder(placed).map(({ item }) => item);
  const nameOf = (/** @type {Item} */ { sku }) => polled.get(sku)?.name ?? sku;
  const download = exportButton("assortments", () => ({ cabinet: code }));
  if (!may.administer())
    return items.length
      ? box("stack", readOnly(ordered, nameOf), box("actions", download))
      : empty("This cabinet carries nothing yet.");

  const entries = new Set(
    ordered.map((item) => entry(item, nameOf(item), item.price === null ? polled.get(item.sku)?.price : undefined)),
  );
  const submit = async () => {
    await request("PUT", where, { body: { items: [...entries].map(itemOf) }, headers });
    toast("Assortment saved.");
    redraw();
  };
  const [sheet, add] = editor(entries);
  const help = h(
    "p",
    { className: "help" },
    "Write slots as A1:10, A2:8; the capacity is then their sum. An empty price is the product's own. Saving never changes a quantity.",
  );
  return box(
    "stack editor",
    productPicker(add),
    form({ action: "Save assortment", submit, reload: redraw, beside: download }, help, sheet),
  );
}

/** @param {Item[]} items @param {(item: Item) => string} nameOf */
function readOnly(items, nameOf) {
  /** @type {Column<Item>[]} */
  const columns = [
    ["Product", (item) => named(nameOf(item), item.sku)],
    ["Slots", slotsText],
    ["Capacity", ({ capacity }) => capacity, "number"],
    ["Low at", ({ low_at }) => low_at ?? "A fifth", "number"],
    ["Price", ({ price }) => (price === null ? "The product's" : money(price)), "number"],
  ];
  return table(columns, items);
}

/** @param {Set<Entry>} entries @returns {[HTMLElement, (product: Product) => void]} */
function editor(entries) {
  const remove = (/** @type {Entry} */ entry) => {
    const shown = entry.slots.closest("tr");
    (shown?.nextElementSibling ?? shown?.previousElementSibling)?.querySelector("input")?.focus();
    shown?.remove();
    entries.delete(entry);
  };
  /** @type {Column<Entry>[]} */
  const columns = [
    ["Product", ({ name, sku }) => named(name, sku)],
    ["Slots", ({ slots }) => slots],
    ["Capacity", ({ capacity }) => capacity],
    ["Low at", ({ lowAt }) => lowAt],
    ["Price", ({ price }) => price],
    ["", (entry) => button("Remove", () => remove(entry), "quiet"), "tools"],
  ];
  const sheet = table(columns, [...entries]);
  const add = (/** @type {Product} */ { sku, name, price }) => {
    const added =
      [...entries].find((entry) => entry.sku === sku) ??
      entry({ sku, capacity: null, low_at: null, price: null, slots: [] }, name, price);
    if (!entries.has(added)) sheet.querySelector("tbody")?.prepend(row(columns, added));
    entries.add(added);
    added.slots.focus();
  };
  return [sheet, add];
}

/** @param {Item} item @param {string} name @param {number | undefined} listPrice @returns {Entry} */
function entry(item, name, listPrice) {
  const { sku } = item;
  const capacity = wholeNumber(`Capacity of ${sku}`, {
    value: String(item.capacity ?? ""),
    min: "1",
    required: true,
    disabled: item.slots.length > 0,
  });
  const slots = h("input", { value: slotsText(item), ariaLabel: `Slots of ${sku}` });
  slots.oninput = () => {
    capacity.disabled = Boolean(slots.value.trim());
    if (capacity.disabled)
      capacity.value = String(parseSlots(slots.value)?.reduce((sum, slot) => sum + slot.capacity, 0) ?? "");
  };
  const lowAt = wholeNumber(`Low level of ${sku}`, { value: String(item.low_at ?? ""), placeholder: "A fifth" });
  const price = h("input", {
    value: priceText(item.price),
    placeholder: priceText(listPrice),
    inputMode: "decimal",
    ariaLabel: `Price of ${sku}`,
  });
  return { sku, name, slots, capacity, lowAt, price, stored: item };
}

/** @param {Item} item */
const slotsText = ({ slots }) => slots.map(({ slot, capacity }) => `${slot}:${capacity}`).join(", ");

/** Null if it cannot be read. @param {string} text */
function parseSlots(text) {
  const pattern = /\s*([^:,;]+?)\s*:\s*(\d+)(?:[\s,;]+|$)/gy;
  const slots = [...text.matchAll(pattern)].map(([, slot, capacity]) => ({ slot, capacity: Number(capacity) }));
  return text.replace(pattern, "").trim() ? null : slots;
}

/** @param {Entry} entry @returns {Item} */
function itemOf({ sku, capacity, lowAt, price, stored, ...entry }) {
  // A slot that was made through the API may have a name that cannot be typed here.
  const slots = entry.slots.value === slotsText(stored) ? stored.slots : parseSlots(entry.slots.value);
  if (!slots) throw new Error(`Slots of ${sku}: write each as SLOT:CAPACITY, such as A1:10, A2:8.`);
  const low_at = lowAt.value ? Number(lowAt.value) : null;
  return {
    sku,
    slots,
    low_at,
    fill_to: stored.fill_to,
    capacity: slots.length ? null : Number(capacity.value),
    price: parsePrice(price.value.trim(), `Price of ${sku}`),
  };
}

/** @param {(product: Product) => void} add */
function productPicker(add) {
  const matches = box("matches");
  const choice = (/** @type {Product} */ product) =>
    button(`${product.name} · ${product.sku}`, () => {
      search.value = "";
      fill(matches);
      add(product);
    });
  const search = searchBox("Add a product", async () => {
    const q = search.value;
    const found = await get(url(["products"], { q, limit: 8 })).then(
      (/** @type {Page<Product>} */ { items }) => (items.length ? items.map(choice) : ["No product matches."]),
      (error) => [notice("bad", explain(error))],
    );
    if (q === search.value) fill(matches, ...(q ? found : []));
  });
  return box("", box("toolbar", search), matches);
}
