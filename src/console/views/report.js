// What all reports have: search, order, count, filters and an export, which all follow the address.

import { natural } from "../format.js";
import { box, fill, h } from "../ui/dom.js";
import { Filters, chosen } from "../ui/filters.js";
import { reportList } from "../ui/lists.js";
import { cabinetLink, exportButton, named } from "../ui/parts.js";
import { empty, loading } from "../ui/states.js";

/** @import {View} from "../address.js" @import {Child, Params, Place} from "../types.js" @import {Column} from "../ui/table.js" */
/**
 * @template T
 * @typedef {object} Report
 * @property {string} path
 * @property {Column<T>[]} columns
 * @property {(row: T) => unknown} key
 * @property {[label: string, by: (row: T) => number | string][]} orders Numbers go from the greatest, and text from A.
 * @property {string} whenEmpty
 * @property {() => Params} [params]
 * @property {(filters: Filters) => Child[]} [controls]
 * @property {(rows: T[]) => Child} [summary] Of the rows that the search leaves.
 * @property {boolean} [hasExport]
 * @property {boolean} [isOfCabinets] It can be narrowed by tag alone.
 * @property {() => unknown} [onChange]
 */

/** @type {Column<Place>[]} */
export const PLACE = [
  ["Cabinet", ({ cabinet, cabinet_name }) => cabinetLink(cabinet, cabinet_name)],
  ["Product", ({ name, sku }) => named(name, sku)],
];
/** @type {[string, (row: Place) => string][]} */
export const BY_PLACE = [
  ["Cabinet", ({ cabinet }) => cabinet],
  ["Product", ({ name }) => name],
];

/** @param {View} view */
export const scopeOf = (view) => ({ tag: view.get("tag"), cabinet: view.get("cabinet"), sku: view.get("sku") });

/** @template T @param {View} view @param {Report<T>} report */
export function drawReport(view, { path, columns, key, orders, summary, ...report }) {
  const params = () => ({ ...(report.isOfCabinets ? { tag: view.get("tag") } : scopeOf(view)), ...report.params?.() });
  const choices = orders.map(([label]) => [label, label]);
  const compare = () => {
    const [, by] = orders.find(([label]) => label === chosen(view, "order", choices)) ?? orders[0];
    return (/** @type {T} */ a, /** @type {T} */ b) => {
      const [first, second] = [by(a), by(b)];
      return typeof first === "number" ? Number(second) - first : natural.compare(first, String(second));
    };
  };
  const overview = box("trouble", summary && loading());
  /** @type {(rows: T[], isWhole: boolean) => void} */
  const onRows = (rows, isWhole) =>
    fill(
      overview,
      rows.length > 0 && summary?.(rows),
      summary && !isWhole && h("p", { className: "help" }, "These figures are of the rows fetched, not of all."),
    );
  const whenEmpty = () => empty(view.get("q") ? "No row matches." : report.whenEmpty);
  const list = reportList(
    { view, columns, key, whenEmpty, compare, onRows, onFailure: () => fill(overview) },
    ["reports", path],
    params,
  );
  const filters = new Filters(view, () => {
    fill(overview, summary && loading());
    report.onChange?.();
    list.restart();
  });
  const arranging = new Filters(view, list.rearrange);
  const scope = [
    !report.isOfCabinets && filters.one("cabinets"),
    !report.isOfCabinets && filters.one("products"),
    filters.tag(),
  ];
  const top = box(
    "toolbar",
    ...(report.controls?.(filters) ?? []),
    ...scope,
    report.hasExport && exportButton(path, params),
  );
  const bottom = box("toolbar", arranging.search("Search these rows"), arranging.choice("Order", "order", choices));
  return { element: box("stack", top, overview, bottom, list.element), top, reload: list.reload };
}
