// What a cabinet carries: an editor for admins, and a table for the rest.

import { redraw } from "../address.js";
import { get, getForEdit, url } from "../api.js";
import { inShelfOrder, money } from "../format.js";
import { edit } from "../saving.js";
import { may, me } from "../session.js";
import { heldBy } from "../shelves.js";
import { Kept } from "../storage.js";
import { slotsText } from "../ui/changes.js";
import { box, button, fill, h, help } from "../ui/dom.js";
import { picker } from "../ui/filters.js";
import { form } from "../ui/forms.js";
import { lookalikeChoice } from "../ui/lookalikes.js";
import { exportButton, named } from "../ui/parts.js";
import { empty, notice } from "../ui/states.js";
import { table } from "../ui/table.js";
import { copyLayout } from "./copy-layout.js";
import { itemEditor, typedOf } from "./item-editor.js";
import { leftovers, unitsByName } from "./leftovers.js";

/** @import {Item, Stock} from "../types.js" @import {Column} from "../ui/table.js" @import {TypedItem} from "./item-editor.js" */
/** @import {Values} from "../ui/forms.js" */

/** @param {string} code */
export async function assortment(code) {
  /** @type {[[{items: Item[]}, string], Stock]} */
  const [[{ items }, version], stock] = await Promise.all([
    getForEdit(url(["cabinets", code, "assortment"])),
    get(url(["cabinets", code, "stock"]), { headers: { "cache-control": "no-cache" } }),
  ]);
  const polled = new Map(stock.items.map((item) => [item.sku, item]));
  const placed = items.map((item) => ({ sku: item.sku, slots: item.slots.map(({ slot }) => slot), item }));
  const ordered = inShelfOrder(placed).map(({ item }) => item);
  const nameOf = (/** @type {Item} */ { sku }) => polled.get(sku)?.name ?? sku;
  const download = exportButton("assortments", () => ({ cabinet: code }));
  if (may.administer()) {
    const typed = ordered.map((item) =>
      typedOf(item, nameOf(item), item.price === null ? polled.get(item.sku)?.price : undefined),
    );
    return editor(code, { version, items: typed }, download);
  }
  return items.length
    ? box("stack", readOnly(ordered, nameOf), box("actions", download))
    : empty("This cabinet carries nothing yet.");
}

/** @param {Item[]} items @param {(item: Item) => string} nameOf */
function readOnly(items, nameOf) {
  /** @type {Column<Item>[]} */
  const columns = [
    ["Product", (item) => named(nameOf(item), item.sku), "wide"],
    ["Slots", ({ slots }) => slotsText(slots)],
    ["Capacity", ({ capacity }) => capacity, "number"],
    ["Fill to", ({ fill_to, capacity }) => fill_to ?? capacity, "number"],
    ["Low at", ({ low_at }) => low_at ?? "A fifth", "number"],
    ["Price", ({ price }) => (price === null ? "The product's" : money(price)), "number"],
  ];
  return table(columns, items);
}

/** Edits stay on the device until they are saved, with the version that they began from. @param {string} code @param {{version: string, items: TypedItem[]}} stored @param {Node} download */
function editor(code, stored, download) {
  /** @type {Kept<typeof stored>} */
  const kept = new Kept("assortment", code, me.id);
  const { version, items } = kept.read() ?? stored;
  const unsaved = box("trouble");
  const discard = () => {
    kept.forget();
    redraw();
  };
  const noteEdits = () => {
    if (!unsaved.firstChild)
      fill(
        unsaved,
        notice("warn", h("span", {}, "These changes are not saved yet."), button("Discard changes", discard)),
      );
  };
  const sheet = itemEditor(items, (items) => {
    kept.write({ version, items });
    noteEdits();
  });
  if (kept.read()) noteEdits();

  const lookalikes = lookalikeChoice();
  const submit = async (/** @type {Values} */ values) => {
    const address = url(["cabinets", code, "assortment"]);
    await lookalikes.send(values, (params) => edit("PUT", address, { items: sheet.items() }, version, params));
    kept.forget();
  };
  const doubts = async () => {
    const skus = new Set(sheet.items().map(({ sku }) => sku));
    const stranded = (await heldBy({ cabinet: code })).filter(
      ({ sku, carried, balance }) => carried && balance > 0 && !skus.has(sku),
    );
    const warning = `It still holds ${unitsByName(stranded)}. That can no longer be sold, and the next visit is told to take it out.`;
    return stranded.length ? [warning] : [];
  };
  const copy =
    stored.items.length > 0 && button("Copy to other cabinets", () => copyLayout(code, Boolean(kept.read())));
  return box(
    "stack editor",
    leftovers(code),
    box("toolbar", picker("Add a product", "products", sheet.add), copy, download),
    form(
      {
        action: "Save assortment",
        submit,
        doubts,
        done: "Assortment saved.",
        then: redraw,
        reload: discard,
        fieldOf: sheet.fieldOf,
        beside: unsaved,
      },
      help(
        "Write slots as A1:10, A2:8; the capacity is then their sum. An empty price is the product's own. Saving never changes a quantity.",
      ),
      sheet.element,
      lookalikes.element,
    ),
  );
}
