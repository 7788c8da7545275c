// The rows of an assortment, as fields.

import { priceText } from "../format.js";
import { slotsText } from "../ui/changes.js";
import { button, h } from "../ui/dom.js";
import { FieldError, WHOLE_NUMBER, numberIn, priceIn } from "../ui/fields.js";
import { named } from "../ui/parts.js";
import { row, table } from "../ui/table.js";
import { labelOf } from "../words.js";

/** @import {Item, Slot} from "../types.js" @import {Picked} from "../ui/filters.js" @import {Column} from "../ui/table.js" */
/**
 * @typedef {"slots" | "capacity" | "fill_to" | "low_at" | "price"} Field
 * @typedef {{sku: string, name: string, listPrice?: number, storedSlots: Slot[], texts: Record<Field, string>}} TypedItem
 * @typedef {{item: TypedItem, inputs: Record<Field, HTMLInputElement>}} Entry
 */

/** @type {Field[]} */
const FIELDS = ["slots", "capacity", "fill_to", "low_at", "price"];

/** @param {Item} item @param {string} name @param {number | undefined} listPrice @returns {TypedItem} */
export function typedOf({ sku, slots, capacity, fill_to, low_at, price }, name, listPrice) {
  const [room, level, low] = [capacity, fill_to, low_at].map((number) => String(number ?? ""));
  const texts = { slots: slotsText(slots), capacity: room, fill_to: level, low_at: low, price: priceText(price) };
  return { sku, name, listPrice, storedSlots: slots, texts };
}

/** @param {TypedItem[]} items @param {(items: TypedItem[]) => void} onEdit */
export function itemEditor(items, onEdit) {
  const entries = items.map(entryOf);
  const edited = () => {
    entries.forEach(({ item, inputs }) => FIELDS.forEach((field) => (item.texts[field] = inputs[field].value)));
    onEdit(entries.map(({ item }) => item));
  };
  const remove = (/** @type {Entry} */ entry) => {
    const shown = entry.inputs.slots.closest("tr");
    (shown?.nextElementSibling ?? shown?.previousElementSibling)?.querySelector("input")?.focus();
    shown?.remove();
    entries.splice(entries.indexOf(entry), 1);
    edited();
  };
  /** @type {Column<Entry>[]} */
  const columns = [
    ["Product", ({ item }) => named(item.name, item.sku), "wide"],
    ...FIELDS.map((field) => /** @type {Column<Entry>} */ ([labelOf(field), ({ inputs }) => inputs[field]])),
    ["", (entry) => button("Remove", () => remove(entry), "quiet"), "tools"],
  ];
  const element = Object.assign(table(columns, entries), { oninput: edited });
  const add = (/** @type {Picked} */ { code: sku, name, price }) => {
    if (!entries.some(({ item }) => item.sku === sku)) {
      entries.unshift(entryOf(typedOf({ sku, slots: [], capacity: null, low_at: null, price: null }, name, price)));
      element.querySelector("tbody")?.prepend(row(columns, entries[0]));
      edited();
    }
    entries.find(({ item }) => item.sku === sku)?.inputs.slots.focus();
  };
  /** @type {(field: string, index: number | null) => HTMLElement | undefined} */
  const fieldOf = (field, index) => {
    const inputs = entries[index ?? -1]?.inputs;
    const input = inputs?.[/** @type {Field} */ (field)];
    return input && !input.disabled ? input : inputs?.slots;
  };
  return { element, add, fieldOf, items: () => entries.map(itemOf) };
}

/** @param {TypedItem} item @returns {Entry} */
function entryOf(item) {
  /** @param {Field} field @param {Partial<HTMLInputElement>} properties */
  const input = (field, properties) =>
    h("input", { ...properties, value: item.texts[field], ariaLabel: `${labelOf(field)} of ${item.name}` });
  const inputs = {
    slots: input("slots", {}),
    capacity: input("capacity", {
      ...WHOLE_NUMBER,
      min: "1",
      required: true,
      disabled: Boolean(item.texts.slots.trim()),
    }),
    fill_to: input("fill_to", { ...WHOLE_NUMBER, placeholder: "Full" }),
    low_at: input("low_at", { ...WHOLE_NUMBER, placeholder: "A fifth" }),
    price: input("price", { inputMode: "decimal", placeholder: priceText(item.listPrice) }),
  };
  inputs.slots.oninput = () => {
    const { slots, capacity } = inputs;
    capacity.disabled = Boolean(slots.value.trim());
    if (capacity.disabled)
      capacity.value = String(parseSlots(slots.value)?.reduce((sum, slot) => sum + slot.capacity, 0) ?? "");
  };
  return { item, inputs };
}

/** Null if it cannot be read. @param {string} text */
function parseSlots(text) {
  const pattern = /\s*([^:,;]+?)\s*:\s*(\d+)(?:[\s,;]+|$)/gy;
  const slots = [...text.matchAll(pattern)].map(([, slot, capacity]) => ({ slot, capacity: Number(capacity) }));
  return text.replace(pattern, "").trim() ? null : slots;
}

/** @param {Entry} entry @returns {Item} */
function itemOf({ item: { sku, storedSlots }, inputs }) {
  // A slot that was made through the API may have a name that cannot be typed here.
  const slots = inputs.slots.value === slotsText(storedSlots) ? storedSlots : parseSlots(inputs.slots.value);
  if (!slots) throw new FieldError(inputs.slots, "write each as SLOT:CAPACITY, such as A1:10, A2:8.");
  const capacity = slots.length ? slots.reduce((sum, slot) => sum + slot.capacity, 0) : numberIn(inputs.capacity);
  return {
    sku,
    slots,
    capacity,
    fill_to: numberIn(inputs.fill_to),
    low_at: numberIn(inputs.low_at),
    price: priceIn(inputs.price),
  };
}
