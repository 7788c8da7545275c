// A driver's visit: count, waste and fill, sent as one batch.
//
// The batch is kept on the phone, ids and all, until the server has answered. Sending it again cannot double it.

import { ApiError, get, newId, now, post, url } from "../api.js";
import { dateTime, inShelfOrder } from "../format.js";
import { me } from "../session.js";
import { address, box, button, h, redraw } from "../ui/dom.js";
import { confirmDialog, form, labelled, wholeNumber } from "../ui/forms.js";
import { named } from "../ui/parts.js";
import { empty, notice, toast } from "../ui/states.js";

/** @import {Stock, StockItem} from "../types.js" */
/** @typedef {{id: string, kind: string, occurred_at: string, lines: {sku: string, quantity: number}[]}} Sent */
/** @typedef {{item: StockItem, found: HTMLInputElement, waste: HTMLInputElement, added: HTMLInputElement}} Entry */

/** @param {string} code */
const storedAs = (code) => JSON.stringify(["stockade.visit", me.tenant, code]);

/** @param {string} code */
export async function restock(code) {
  const unsent = localStorage.getItem(storedAs(code));
  if (unsent) return resend(code, JSON.parse(unsent));
  /** @type {Stock} */
  const { items } = await get(url(["cabinets", code, "stock"]));
  if (!items.length) return empty("This cabinet carries nothing yet.");

  const entries = inShelfOrder(items).map((item) => {
    const input = (/** @type {string} */ what, placeholder = "0") =>
      wholeNumber(`${what}: ${item.name}`, { placeholder });
    return { item, found: input("Found", String(item.quantity)), waste: input("Waste"), added: input("Added") };
  });
  let isSent = false;
  const submit = async () => {
    const movements = movementsOf(entries);
    if (isSent) return;
    isSent = true;
    localStorage.setItem(storedAs(code), JSON.stringify(movements));
    // `resend` takes over, and says why.
    await send(code, movements).catch(redraw);
  };
  const help = "Count what you find before you take anything out. Leave Found empty to trust the books.";
  const list = h("ul", { className: "visit" }, ...entries.map(drawEntry));
  return form(
    { action: "Record visit", submit, beside: button("Fill all", () => entries.forEach(fillUp)) },
    h("p", { className: "help" }, help),
    list,
  );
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
  localStorage.removeItem(storedAs(code));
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
        localStorage.removeItem(storedAs(code));
        redraw();
      },
    );
  const warning = `The server has not confirmed your visit of ${dateTime(movements[0].occurred_at)}. It is kept on this device. Sending it again is safe: it counts once.`;
  return form(
    { action: "Send again", submit: () => send(code, movements), beside: button("Discard", discard) },
    notice("warn", warning),
  );
}
