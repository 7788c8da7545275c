// A cabinet's stock, kept live by long poll.

import { ApiError, get, request, url } from "../api.js";
import { counted, inShelfOrder, money } from "../format.js";
import { may } from "../session.js";
import { box, fill, h, link } from "../ui/dom.js";
import { badge, fillBar, named } from "../ui/parts.js";
import { empty, explain, loading, notice } from "../ui/states.js";

/** @import {Item, Stock, StockItem} from "../types.js" */

const WAIT_SECS = 25;
const RETRY_MS = 2_000;

/** @param {string} code @param {AbortSignal} signal */
export function liveStock(code, signal) {
  const [status, shelves] = [box("status"), box("", loading())];
  /** @type {Map<string, number | null>} */
  let lowAt = new Map();
  /** @type {Stock | undefined} */
  let shown;
  const draw = () => shown && fill(shelves, drawShelves(code, shown, lowAt));

  // Stock can be shown in an outage, when the assortment cannot be read; a fifth then counts as low.
  get(url(["cabinets", code, "assortment"])).then(
    (/** @type {{items: Item[]}} */ { items }) => {
      lowAt = new Map(items.map((item) => [item.sku, item.low_at]));
      draw();
    },
    () => {},
  );
  follow(code, signal, (stock, warning) => {
    shown = stock ?? shown;
    if (stock) draw();
    shelves.className = warning ? "stale" : "";
    fill(status, warning ? notice("warn", h("strong", {}, "Stale"), h("span", {}, warning)) : badge("Live", "good"));
  });
  return box("stack", status, shelves);
}

/** @param {string} code @param {AbortSignal} left @param {(stock: Stock | undefined, warning: string) => void} onNews */
async function follow(code, left, onNews) {
  /** @type {Record<string, string>} */
  let headers = {};
  while (!left.aborted) {
    try {
      const signal = AbortSignal.any([left, AbortSignal.timeout((WAIT_SECS + 10) * 1_000)]);
      const response = await request("GET", url(["cabinets", code, "stock"], { wait: WAIT_SECS }), { headers, signal });
      const stock = response.status === 200 ? await response.json() : undefined;
      const age = response.headers.get("x-cache") === "stale" && counted(Number(response.headers.get("age")), "second");
      onNews(stock, age ? `The server cannot reach its database. This was right ${age} ago.` : "");
      // While it is stale, asking afresh keeps the age true.
      headers = age ? {} : { "if-none-match": response.headers.get("etag") ?? "" };
      if (!age) continue;
    } catch (error) {
      onNews(undefined, explain(error));
      if (error instanceof ApiError && [401, 403, 404].includes(error.status)) return;
      headers = {};
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

/** @param {string} code @param {Stock} stock @param {Map<string, number | null>} lowAt */
function drawShelves(code, { items }, lowAt) {
  if (!items.length) {
    return empty(
      "This cabinet carries nothing yet.",
      may.administer() && link(["cabinets", code, "assortment"], "Give it an assortment"),
    );
  }
  return h("ul", { className: "shelves" }, ...inShelfOrder(items).map((item) => drawItem(item, lowAt.get(item.sku))));
}

/** @param {StockItem} item @param {number | null | undefined} lowAt */
function drawItem({ sku, name, price, quantity, capacity, slots }, lowAt) {
  const isLow = quantity <= (lowAt ?? capacity / 5);
  const figures = h("span", {}, h("strong", {}, quantity), ` / ${capacity}`);
  const state = quantity ? isLow && badge("Low", "warn") : badge("Empty", "bad");
  const detail = [slots.join(" "), sku, money(price)].filter(Boolean).join(" · ");
  return h(
    "li",
    { className: "card" },
    named(name, detail),
    box("spread", figures, state),
    fillBar(quantity, capacity, isLow),
  );
}
