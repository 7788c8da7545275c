// Lists that are fetched. Each fetch starts from the top, so that a row that has moved is neither skipped nor repeated.

import { getUpTo, turns } from "../api.js";
import { counted, number } from "../format.js";
import { box, fill, h } from "./dom.js";
import { workButton } from "./forms.js";
import { failure, loading, notice } from "./states.js";
import { row, table } from "./table.js";

/** @import {View} from "../address.js" @import {Child, Params, Totals} from "../types.js" @import {Column} from "./table.js" */
/**
 * @template T
 * @typedef {{view: View, columns: Column<T>[], key: (item: T) => unknown, whenEmpty: () => Child}} ListOptions
 */

const ROWS_AT_FIRST = 50;
const MOST_ROWS_SHOWN = 5_000;

/**
 * `reload` keeps its length, its place and the focus. `restart` is for a new search or order.
 * @template T @param {ListOptions<T>} options @param {(count: number) => Promise<[T[], boolean, ...unknown[]]>} load
 */
export function list({ view, columns, key, whenEmpty }, load) {
  const sheet = table(columns, []);
  const [trouble, rows] = [box("trouble"), box("", loading())];
  const length = () => Math.min(MOST_ROWS_SHOWN, Number(view.get("rows")) || ROWS_AT_FIRST);
  const showMore = () => {
    view.set("rows", String(length() + Math.max(ROWS_AT_FIRST, 50 * Math.floor(length() / 100))));
    return reload();
  };
  const more = workButton("Show more", showMore, "more");
  const nextTurn = turns();
  more.hidden = true;

  /** @param {boolean} isNewQuestion */
  async function reload(isNewQuestion = false) {
    const isLatest = nextTurn();
    element.ariaBusy = isNewQuestion ? "true" : null;
    try {
      const [items, hasMore] = await load(length());
      if (!isLatest()) return;
      fill(trouble);
      show([...new Map(items.map((item) => [String(key(item)), item]))]);
      const isCut = hasMore && length() === MOST_ROWS_SHOWN;
      more.hidden = !hasMore || isCut || items.length < length();
      if (isCut)
        fill(trouble, notice("warn", `Only the first ${number(MOST_ROWS_SHOWN)} are shown. Narrow the search.`));
    } catch (error) {
      if (!isLatest()) return;
      fill(
        trouble,
        failure(error, () => reload()),
      );
      // Rows that answer another question would mislead.
      if (isNewQuestion || !sheet.isConnected) fill(rows);
    }
    element.ariaBusy = null;
  }

  /** A row that reads the same is left as it is, with whatever is open or focused in it. @param {[string, T][]} items */
  function show(items) {
    const body = /** @type {HTMLTableSectionElement} */ (sheet.querySelector("tbody"));
    const focused = document.activeElement;
    const hadFocus = element.contains(focused);
    const focusedKey = focused?.closest("tr")?.dataset.key;
    const old = new Map([...body.rows].map((shown) => [shown.dataset.key, shown]));
    const fresh = items.map(([key, item]) => {
      const drawn = row(columns, item);
      Object.assign(drawn.dataset, { key, content: JSON.stringify(item) });
      const shown = old.get(key);
      return shown?.dataset.content === drawn.dataset.content && shown?.textContent === drawn.textContent
        ? shown
        : drawn;
    });
    if (fresh.length !== old.size || fresh.some((one, place) => one !== body.rows[place])) fill(body, ...fresh);
    if (!items.length || !sheet.isConnected) fill(rows, items.length ? sheet : whenEmpty());
    if (!hadFocus || element.contains(document.activeElement)) return;
    const successor = fresh.find((one) => one.dataset.key === focusedKey)?.querySelector("a, button");
    /** @type {HTMLElement} */ (focused?.isConnected ? focused : (successor ?? element)).focus({ preventScroll: true });
  }

  const restart = () => {
    view.set("rows");
    return reload(true);
  };
  const element = h("div", { className: "list", tabIndex: -1 }, trouble, rows, more);
  reload();
  return { element, reload: () => reload(), restart };
}

/** A list that the server searches and orders. @template T @param {ListOptions<T>} options @param {string[]} path @param {() => Params} params */
export const apiList = (options, path, params = () => ({})) => list(options, (count) => getUpTo(path, params(), count));

/**
 * A list that says how many rows it has in all. `onTotals` gets nothing if they cannot be had.
 * @template T @param {ListOptions<T> & {onTotals?: (totals?: Totals) => void}} options
 * @param {string[]} path @param {() => Params} params
 */
export function reportList(options, path, params) {
  const caption = h("p", { className: "help", role: "status" });
  const nextTurn = turns();
  /** @param {number} count */
  async function load(count) {
    const isLatest = nextTurn();
    /** @param {Totals} [totals] */
    const tell = (totals) => {
      if (!isLatest()) return;
      fill(caption, totals && counted(totals.rows, "row"));
      options.onTotals?.(totals);
    };
    /** @type {[T[], boolean, Totals | undefined]} */
    const found = await getUpTo(path, params(), count).catch((error) => {
      tell();
      throw error;
    });
    tell(found[2]);
    return found;
  }
  const { element, reload, restart } = list(options, load);
  return { element: box("stack tight", caption, element), reload, restart };
}
