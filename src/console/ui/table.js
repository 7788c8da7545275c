// Tables. On a phone each row becomes a block.

import { box, h, unseen } from "./dom.js";

/** @import {Child} from "../types.js" */
/**
 * @template T
 * @typedef {[heading: string, cell: (item: T) => Child, className?: string]} Column
 * The classes are `number`, `tools`, `wide` for a cell that takes a phone's whole width, and `roomy` for one that it leaves out.
 */

/** @template T @param {Column<T>[]} columns @param {T} item */
export const row = (columns, item) => h("tr", {}, ...columns.map((column) => cell(column, item)));

/** @template T @param {Column<T>} column @param {T} item */
function cell([heading, content, className = ""], item) {
  const cell = h("td", { className }, content(item));
  // For a phone, where there is no row of headings.
  cell.dataset.heading = heading;
  return cell;
}

/** @template T @param {Column<T>[]} columns @param {T[]} items */
export function table(columns, items) {
  const headings = columns.map(([heading, , className = ""]) =>
    h("th", { scope: "col", className }, heading || unseen("Actions")),
  );
  const body = h("tbody", {}, ...items.map((item) => row(columns, item)));
  return box("sheet", h("table", {}, h("thead", {}, h("tr", {}, ...headings)), body));
}

/** One that may be longer or wider than its place, and can then be scrolled by keyboard. @param {string} ariaLabel @param {HTMLElement} sheet */
export function scrolling(ariaLabel, sheet) {
  sheet.classList.add("scrolling");
  return Object.assign(sheet, { tabIndex: 0, role: "group", ariaLabel });
}
