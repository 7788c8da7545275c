// Tables, whole or fetched a page at a time.

import { get, url } from "../api.js";
import { box, fill, h } from "./dom.js";
import { workButton } from "./forms.js";
import { failure, loading } from "./states.js";

/** @import {Child, Page} from "../types.js" @import {Params} from "../api.js" */
/**
 * @template T
 * @typedef {[heading: string, cell: (item: T) => Child, className?: string]} Column
 * The classes are `number`, `tools`, and `roomy` for columns that a phone leaves out.
 */

const ROWS_PER_PAGE = 50;

/** @template T @param {Column<T>[]} columns @param {T} item */
export const row = (columns, item) => h("tr", {}, ...columns.map((column) => cell(column, item)));

/** @template T @param {Column<T>} column @param {T} item */
function cell([heading, content, className = ""], item) {
  const cell = h("td", { className }, content(item));
  // For a phone, where some tables have no row of headings.
  cell.dataset.heading = heading;
  return cell;
}

/** @template T @param {Column<T>[]} columns @param {T[]} items */
export function table(columns, items) {
  const headings = columns.map(([heading, , className = ""]) => h("th", { scope: "col", className }, heading));
  const body = h("tbody", {}, ...items.map((item) => row(columns, item)));
  return box("sheet", h("table", {}, h("thead", {}, h("tr", {}, ...headings)), body));
}

/**
 * @template T
 * @param {{path: string[], params: () => Params, columns: Column<T>[], whenEmpty: () => Child}} options
 */
export function pagedTable({ path, params, columns, whenEmpty }) {
  const element = h("div", { className: "paged", tabIndex: -1 }, loading());
  let latest = 0;

  async function reload() {
    const [turn, asked] = [++latest, params()];
    /** @param {string | null} after @returns {Promise<Page<T>>} */
    const fetchPage = (after) => get(url(path, { ...asked, limit: ROWS_PER_PAGE, after }));
    element.ariaBusy = "true";
    const content = await fetchPage(null).then(
      (page) => (page.items.length ? growing(columns, page, fetchPage) : [whenEmpty()]),
      (error) => [failure(error, reload)],
    );
    // A slow answer to an earlier search must not replace a later one.
    if (turn !== latest) return;
    element.ariaBusy = null;
    const hadFocus = element.contains(document.activeElement);
    fill(element, ...content);
    if (hadFocus) element.focus({ preventScroll: true });
  }

  reload();
  return { element, reload };
}

/** @template T @param {Column<T>[]} columns @param {Page<T>} page @param {(after: string | null) => Promise<Page<T>>} fetchPage */
function growing(columns, page, fetchPage) {
  const shown = table(columns, page.items);
  const showMore = async () => {
    page = await fetchPage(page.next);
    shown.querySelector("tbody")?.append(...page.items.map((item) => row(columns, item)));
    more.hidden = !page.next;
  };
  const more = workButton("Show more", showMore, "more");
  more.hidden = !page.next;
  return [shown, more];
}
