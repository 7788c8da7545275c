// Lists that are fetched. Each fetch starts from the top, so that a row that has moved is neither skipped nor repeated.

import { get, getUpTo, turns, url } from "../api.js";
import { counted, folded, number } from "../format.js";
import { box, fill, h } from "./dom.js";
import { workButton } from "./forms.js";
import { failure, loading, notice } from "./states.js";
import { row, table } from "./table.js";

/** @import {View} from "../address.js" @import {Child, Page, Params} from "../types.js" @import {Column} from "./table.js" */
/**
 * @template T
 * @typedef {{view: View, columns: Column<T>[], key: (item: T) => unknown, whenEmpty: () => Child}} ListOptions
 */

const ROWS_AT_FIRST = 50;
const MOST_ROWS_SHOWN = 5_000;
const MOST_ROWS_OF_A_REPORT = 10_000;

/**
 * `reload` keeps its length, its place and the focus. `restart` is for a new search or order.
 * @template T @param {ListOptions<T>} options @param {(count: number) => Promise<[T[], boolean]>} load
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
 * A report is fetched whole, while its first rows show, and is searched, ordered and counted here.
 * @template T
 * @param {ListOptions<T> & {compare: () => ((a: T, b: T) => number) | undefined, onRows?: (rows: T[], isWhole: boolean) => void,
 *   onFailure?: () => void}} options
 * @param {string[]} path @param {() => Params} params
 */
export function reportList(options, path, params) {
  const { view, compare, onRows } = options;
  const caption = h("p", { className: "help", role: "status" });
  const nextTurn = turns();
  /** @type {Promise<{rows: T[], next: string | null}> | undefined} */
  let fetched;

  /** @param {() => boolean} isLatest @param {T[]} earlier @param {string | null} after @returns {NonNullable<typeof fetched>} */
  async function fetchOn(isLatest, earlier, after) {
    /** @type {Page<T>} */
    const page = await get(
      url(path, {
        ...params(),
        after,
        limit: earlier.length ? Math.min(1000, MOST_ROWS_OF_A_REPORT - earlier.length) : 100,
      }),
    );
    const rows = [...earlier, ...page.items];
    if (page.next && rows.length < MOST_ROWS_OF_A_REPORT && isLatest() && !view.signal.aborted) {
      const rest = fetchOn(isLatest, rows, page.next);
      const showRest = () => {
        if (!isLatest()) return;
        fetched = rest;
        shown.reload();
      };
      rest.then(showRest, showRest);
    }
    return { rows, next: page.next };
  }

  /** @param {number} count @returns {Promise<[T[], boolean]>} */
  async function load(count) {
    const asked = (fetched ??= fetchOn(nextTurn(), [], null));
    const { rows, next } = await asked.catch((error) => {
      if (asked === fetched) {
        fetched = undefined;
        options.onFailure?.();
      }
      throw error;
    });
    const words = folded(view.get("q")).split(/\s+/).filter(Boolean);
    const matches = (/** @type {T} */ item) => {
      const text = folded(
        Object.values(Object(item))
          .filter((value) => typeof value === "string")
          .join(" "),
      );
      return words.every((word) => text.includes(word));
    };
    const found = words.length ? rows.filter(matches) : [...rows];
    const order = compare();
    if (order) found.sort(order);
    if (asked === fetched) {
      fill(caption, describe(found.length, rows.length, next !== null));
      if (next === null || rows.length >= MOST_ROWS_OF_A_REPORT) onRows?.(found, next === null);
    }
    return [found.slice(0, count), found.length > count];
  }

  const shown = list(options, load);
  /** @param {() => Promise<void>} redo */
  const afresh = (redo) => () => {
    fetched = undefined;
    return redo();
  };
  const element = box("stack tight", caption, shown.element);
  return { element, rearrange: shown.restart, restart: afresh(shown.restart), reload: afresh(shown.reload) };
}

/** @param {number} found @param {number} fetched @param {boolean} hasMore */
function describe(found, fetched, hasMore) {
  const rows = found === fetched ? counted(found, "row") : `${number(found)} of ${counted(fetched, "row")}`;
  if (!hasMore) return rows;
  if (fetched < MOST_ROWS_OF_A_REPORT) return `${rows} so far…`;
  return `${rows}, and there are more. Choose a tag, a cabinet or a product to search and order them all, or export them.`;
}
