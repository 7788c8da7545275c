import { newId, post, url } from "../api.js";
import { dateTime, money } from "../format.js";
import { may } from "../session.js";
import { box, button, h } from "../ui/dom.js";
import { confirmDialog, searchBox, select } from "../ui/forms.js";
import { badge, exportButton, named } from "../ui/parts.js";
import { empty, toast } from "../ui/states.js";
import { pagedTable } from "../ui/table.js";

/** @import {Line, Movement} from "../types.js" @import {Column} from "../ui/table.js" */

/** @type {Record<string, [label: string, sign: string]>} */
const KINDS = {
  sale: ["Sale", "−"],
  restock: ["Restock", "+"],
  count: ["Count", "="],
  waste: ["Waste", "−"],
  remove: ["Removed", "−"],
  void: ["Void", "×"],
};
const LINES_SHOWN = 3;

/** @param {string} code */
export function ledger(code) {
  const kinds = Object.entries(KINDS).map(([kind, [label]]) => [kind, label]);
  const kind = select([["", "All kinds"], ...kinds], { ariaLabel: "Kind", onchange: () => list.reload() });
  const sku = searchBox("Exact SKU", () => list.reload());
  const params = () => ({ kind: kind.value, sku: sku.value.trim() });
  const voidButton = (/** @type {Movement} */ movement) =>
    may.record() &&
    movement.kind !== "void" &&
    !movement.voided_by &&
    button("Void", () => cancel(code, movement, list.reload), "quiet");
  /** @type {Column<Movement>[]} */
  const columns = [
    ["When", ({ occurred_at, id }) => named(dateTime(occurred_at), id)],
    ["What", what],
    ["Lines", lines],
    ["By", ({ recorded_by: { name, role } }) => named(name ?? "Unnamed key", role), "roomy"],
    ["", voidButton, "tools"],
  ];
  const whenEmpty = () => empty(kind.value || sku.value ? "No movement matches." : "Nothing has been recorded yet.");
  const list = pagedTable({ path: ["cabinets", code, "movements"], params, columns, whenEmpty });
  return box(
    "stack ledger",
    box(
      "toolbar",
      sku,
      kind,
      exportButton("movements", () => ({ ...params(), cabinet: code })),
    ),
    list.element,
  );
}

/** @param {Movement} movement */
function what({ kind, voids, voided_by, clock_suspect }) {
  const marks = [voided_by && badge("Voided", "bad"), clock_suspect && badge("Clock suspect", "warn")];
  return box("badges", named(KINDS[kind][0], voids && `of ${voids}`), ...marks);
}

/** @param {Movement} movement */
function lines({ kind, lines }) {
  const draw = (/** @type {Line} */ { sku, quantity, price, balance, reason }) => {
    const note = [price !== null && `at ${money(price)}`, reason ? "covered by a later count" : `leaves ${balance}`];
    return box("", `${sku} ${KINDS[kind][1]}\u00a0${quantity} `, h("small", {}, note.filter(Boolean).join(", ")));
  };
  if (lines.length <= LINES_SHOWN) return lines.length ? box("", ...lines.map(draw)) : "Nothing taken";
  return h("details", {}, h("summary", {}, `${lines.length} lines`), ...lines.map(draw));
}

/** @param {string} code @param {Movement} movement @param {() => unknown} onDone */
function cancel(code, { id, kind, occurred_at }, onDone) {
  const body = { id: `void-${newId()}`, kind: "void", voids: id };
  const consequence = `It stays in the ledger at ${dateTime(occurred_at)}, but no longer counts in stock or reports. This cannot be undone.`;
  confirmDialog(`Void this ${KINDS[kind][0].toLowerCase()}?`, consequence, "Void", async () => {
    await post(url(["cabinets", code, "movements"]), body);
    toast("Voided.");
    onDone();
  });
}
