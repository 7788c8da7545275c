// A driver's visit: count, waste and fill, sent as one batch.
//
// The batch is kept on the phone, ids and all, until the server has answered. Sending it again cannot double it.

import { ApiError, get, newId, now, post, url } from "../api.js";
import { dateTime, inShelfOrder } from "../format.js";
import { address, box, button, h, link, redraw } from "../ui/dom.js";
import { confirmDialog, form, labelled, wholeNumber } from "../ui/forms.js";
import { named } from "../ui/parts.js";
import { empty, notice, toast } from "../ui/states.js";
import { cabinetsWithUnsent, draftOf, forgetUnsent, keepDraft, keepUnsent, unsentOf } from "../visits.js";

/** @import {Stock, StockItem} from "../types.js" @import {Sent} from "../visits.js" */
/**
 * @typedef {{item: StockItem, found: HTMLInputElement, waste: HTMLInputElement, added: HTMLInputElement,
 *   isFilledUp: boolean}} Entry
 */

/** @param {string} code */
export async function restock(code) {
  const unsent = unsentOf(code);
  if (unsent) return resend(code, unsent);
  /** @type {Stock} */
  const { items } = await get(url(["cabinets", code, "stock"]));
  if (!items.length) return empty("This cabinet carries nothing yet.");

  const draft = draftOf(code);
  const entries = inShelfOrder(items).map((item) => entryFor(item, draft[item.sku] ?? []));
  const submit = async () => {
    const movements = movementsOf(entries);
    if (visit.inert) return;
    keepUnsent(code, movements);
    visit.inert = true;
    // In place, because without a signal the page could not be drawn again.
    await send(code, movements).catch(() => visit.replaceWith(resend(code, movements)));
  };
  const help = "Count what you find before you take anything out. Leave Found empty to trust the books.";
  const list = h("ul", { className: "visit", onkeydown: nextOnEnter }, ...entries.map(drawEntry));
  const visit = form(
    { action: "Record visit", submit, beside: button("Fill all", () => entries.forEach(fillUp)) },
    h("p", { className: "help" }, help),
    list,
  );
  const typed = () =>
    entries.map(({ item, found, waste, added }) => [item.sku, [found.value, waste.value, added.value]]);
  visit.oninput = visit.onclick = () => keepDraft(code, Object.fromEntries(typed()));
  return visit;
}

/** A reminder of each visit that is still to be sent, but for one that is on the screen. @param {string[]} path */
export function unsentReminders(path) {
  const elsewhere = cabinetsWithUnsent().filter((code) => address(["cabinets", code, "restock"]) !== address(path));
  const remind = (/** @type {string} */ code) =>
    notice("warn", `Your visit to ${code} has not been confirmed.`, link(["cabinets", code, "restock"], "Send it"));
  return elsewhere.length > 0 && box("stack reminders", ...elsewhere.map(remind));
}

/** @param {StockItem} item @param {string[]} typed @returns {Entry} */
function entryFor(item, typed) {
  const [found, waste, added] = ["Found", "Waste", "Added"].map((what, place) =>
    wholeNumber(`${what}: ${item.name}`, {
      value: typed[place] ?? "",
      placeholder: place ? "0" : String(item.quantity),
      enterKeyHint: "next",
    }),
  );
  const entry = { item, found, waste, added, isFilledUp: false };
  found.oninput = waste.oninput = () => entry.isFilledUp && fillUp(entry);
  added.oninput = () => (entry.isFilledUp = false);
  return entry;
}

/** As in a spreadsheet. It would otherwise record the visit after its first number. @param {KeyboardEvent} event */
function nextOnEnter(event) {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  event.preventDefault();
  const inputs = [...(event.target.form?.querySelectorAll("input") ?? [])];
  inputs[inputs.indexOf(event.target) + 1]?.focus();
}

/** @param {Entry} entry */
function drawEntry(entry) {
  const { item, found, waste, added } = entry;
  const title = named(
    item.name,
    [item.slots.join(" "), `${item.quantity} of ${item.capacity} on the books`].filter(Boolean).join(" · "),
  );
  const inputs = box(
    "inputs",
    labelled("Found", found),
    labelled("Waste", waste),
    labelled("Added", added),
    button("Fill", () => fillUp(entry)),
  );
  return h("li", { className: "card" }, title, inputs);
}

/** @param {Entry} entry */
const kept = ({ item, found, waste }) => Number(found.value || item.quantity) - Number(waste.value);

/** @param {Entry} entry */
function fillUp(entry) {
  entry.isFilledUp = true;
  entry.added.value = String(Math.max(0, entry.item.capacity - Math.max(0, kept(entry))));
}

/** Within one instant the ledger's order is waste, count, restock: so the count is what was kept. @param {Entry[]} entries @returns {Sent[]} */
function movementsOf(entries) {
  const impossible = entries.find((entry) => entry.found.value && kept(entry) < 0);
  if (impossible) throw new Error(`${impossible.item.name}: the waste is more than you found.`);
  const [visit, occurred_at] = [`visit-${newId()}`, now().toISOString()];
  /** @param {string} kind @param {(entry: Entry) => number | null} quantityOf */
  const movement = (kind, quantityOf) => {
    const lines = entries.flatMap((entry) =>
      [quantityOf(entry) ?? []].flat().map((quantity) => ({ sku: entry.item.sku, quantity })),
    );
    return lines.length ? [{ id: `${visit}-${kind}`, kind, occurred_at, lines }] : [];
  };
  const movements = [
    ...movement("waste", ({ waste }) => Number(waste.value) || null),
    ...movement("count", (entry) => (entry.found.value ? kept(entry) : null)),
    ...movement("restock", ({ added }) => Number(added.value) || null),
  ];
  if (!movements.length) throw new Error("Enter at least one number.");
  return movements;
}

/** @param {string} code @param {Sent[]} movements */
async function send(code, movements) {
  /** @type {{results: {status: number, detail?: string}[]}} */
  const { results } = await post(url(["cabinets", code, "movements", "batch"]), { movements });
  const refused = results.find(({ status }) => status >= 400);
  if (refused) throw new ApiError(refused.status, refused);
  forgetUnsent(code);
  toast("Visit recorded.");
  location.hash = address(["cabinets", code, "stock"]);
}

/** @param {string} code @param {Sent[]} movements */
function resend(code, movements) {
  const discard = () =>
    confirmDialog(
      "Discard this visit?",
      "Whatever part of it the server did receive stays in the ledger.",
      "Discard",
      async () => {
        forgetUnsent(code);
        redraw();
      },
    );
  const warning = `The server has not confirmed your visit of ${dateTime(movements[0].occurred_at)}. It is kept on this device. Sending it again is safe: it counts once.`;
  return form(
    { action: "Send again", submit: () => send(code, movements), beside: button("Discard", discard) },
    notice("warn", warning),
  );
}
