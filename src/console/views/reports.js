// The reports' tabs, and those on stock.

import { redraw } from "../address.js";
import { getUpTo } from "../api.js";
import { ago, counted, number, shortDay } from "../format.js";
import { deviceZone, plusDays, today } from "../calendar.js";
import { may } from "../session.js";
import { renewSettings } from "../settings.js";
import { BARS_SHOWN, barChart } from "../ui/charts.js";
import { box } from "../ui/dom.js";
import { chosen, dayIn } from "../ui/filters.js";
import { workButton } from "../ui/forms.js";
import { badge, cabinetLink, fillBar, heading, tabs, tiles } from "../ui/parts.js";
import { loaded } from "../ui/states.js";
import { losses, sales, valuation } from "./books.js";
import { forecast, lostSales } from "./forecasts.js";
import { PLACE, drawReport, scopeOf } from "./report.js";
import { settlement } from "./settle.js";

/** @import {View} from "../address.js" @import {Cabinet, Discrepancy, Expiring, Level} from "../types.js" */
/** @import {Report} from "./report.js" */

const BY_CABINET = ["code", "Cabinet"];
const MOST_DAYS = 60_000;

const REPORTS = [
  {
    name: "low-stock",
    label: "Low stock",
    about: "Items at or under their low level, the empty ones too.",
    draw: lowStock,
  },
  {
    name: "forecast",
    label: "Forecast",
    about: "What will sell out, and which slots have the wrong size.",
    draw: forecast,
  },
  {
    name: "expiring",
    label: "Expiring",
    about: "What must come out, as estimated from the dates of what went in.",
    draw: expiring,
  },
  { name: "silent", label: "Silent cabinets", about: "Devices that have not been heard from.", draw: silent },
  { name: "discrepancies", label: "Discrepancies", about: "Where the books are off.", draw: discrepancies },
  { name: "sales", label: "Sales", about: "Voided sales are left out.", draw: sales },
  {
    name: "lost-sales",
    label: "Lost sales",
    about: "An estimate of what would have sold while it was sold out.",
    draw: lostSales,
  },
  {
    name: "losses",
    label: "Losses",
    about: "What counts found missing, and what was thrown away, at the costs of that time.",
    draw: losses,
  },
  {
    name: "stock-value",
    label: "Stock value",
    about: "What the cabinets hold or held, at the costs and prices of that time.",
    draw: valuation,
  },
];

/** @param {View} view */
export function reports(view) {
  const offered = REPORTS.filter(({ name }) => may.readBooks() || name === "expiring");
  const { name, about, draw } = offered.find((report) => report.name === view.path[0]) ?? offered[0];
  renewSettings().then(
    (haveChanged) => haveChanged && !view.signal.aborted && redraw(),
    () => {},
  );
  return box(
    "stack",
    heading("Reports", about),
    tabs(["reports"], name, offered, () => ({
      ...scopeOf(view),
      site: view.get("site"),
      from: view.get("from"),
      to: view.get("to"),
    })),
    loaded(() => draw(view)),
  );
}

/** @param {View} view */
function lowStock(view) {
  /** @type {Report<Level>} */
  const report = {
    path: "low-stock",
    columns: [
      ...PLACE,
      ["Slot", ({ slots }) => slots.join(" "), "roomy"],
      [
        "Stock",
        ({ quantity, capacity }) => box("level", fillBar(quantity, capacity, true), `${quantity} / ${capacity}`),
      ],
      ["Low at", ({ low_at }) => low_at, "number"],
    ],
    key: ({ cabinet, sku }) => [cabinet, sku],
    orders: [BY_CABINET, ["emptiest", "Emptiest"]],
    whenEmpty: "Nothing is low.",
  };
  return drawReport(view, report).element;
}

/** @param {View} view */
function expiring(view) {
  const day = may.readBooks() ? today() : today(deviceZone);
  const by = () => dayIn(view, "by", plusDays(day, 3));
  /** @type {Report<Expiring>["summary"]} */
  const summary = async (totals, params) => {
    /** @type {[{expires_on: string, quantity: number}[], boolean, unknown]} */
    const [days] = await getUpTo(["reports", "expiring-by-day"], params, MOST_DAYS);
    const units = (/** @type {typeof days} */ some) => some.reduce((sum, { quantity }) => sum + quantity, 0);
    const past = units(days.filter(({ expires_on }) => expires_on < day));
    const coming = days.filter(({ expires_on }) => expires_on >= day);
    const lastDay = units(coming.filter(({ expires_on }) => expires_on === day));
    const figures = [
      ["Past their date", number(past)],
      ["Last day today", number(lastDay)],
      ["Later", number(units(coming) - lastDay)],
      ["In all", number(totals.quantity)],
    ];
    const [near, far] = [coming.slice(0, BARS_SHOWN - 2), coming.slice(BARS_SHOWN - 2)];
    /** @type {[string, number][]} */
    const bars = [["Past", past]];
    near.forEach(({ expires_on, quantity }) => bars.push([shortDay(expires_on), quantity]));
    if (far.length) bars.push([`From ${shortDay(far[0].expires_on)}`, units(far)]);
    return box(
      "overview",
      tiles(figures),
      barChart("By last good day", bars, (value) => counted(value, "unit")),
    );
  };
  /** @type {Report<Expiring>} */
  const report = {
    path: "expiring",
    columns: [
      ...PLACE,
      [
        "Last good day",
        ({ expires_on }) => box("badges", shortDay(expires_on), expires_on < day && badge("Past", "bad")),
      ],
      ["Units", ({ quantity }) => number(quantity), "number"],
    ],
    key: ({ cabinet, sku, expires_on }) => [cabinet, sku, expires_on],
    orders: [["soonest", "Soonest"], BY_CABINET, ["quantity", "Units"]],
    whenEmpty: "Nothing expires by then.",
    params: () => ({ by: by() }),
    controls: (filters) => [filters.day("Last good day up to", "by", by())],
    summary,
    hasExport: true,
  };
  return drawReport(view, report).element;
}

/** @param {View} view */
function silent(view) {
  const spans = [
    ["", "As in the settings"],
    ["600", "10 minutes"],
    ["3600", "An hour"],
    ["21600", "6 hours"],
    ["86400", "A day"],
    ["604800", "A week"],
  ];
  /** @type {Report<Cabinet>} */
  const report = {
    path: "silent-cabinets",
    columns: [
      ["Cabinet", ({ code, name }) => cabinetLink(code, name)],
      ["Location", ({ location }) => location, "roomy"],
      ["Last seen", ({ last_seen_at }) => ago(last_seen_at)],
    ],
    key: ({ code }) => code,
    orders: [BY_CABINET, ["last_seen", "Last seen"]],
    whenEmpty: "Every cabinet has been heard from.",
    params: () => ({ for_secs: chosen(view, "for", spans) }),
    controls: (filters) => [filters.choice("Silent for", "for", spans)],
    isOfCabinets: true,
  };
  return drawReport(view, report).element;
}

/** @param {View} view */
function discrepancies(view) {
  /** @type {Report<Discrepancy>} */
  const report = {
    path: "discrepancies",
    columns: [
      ...PLACE,
      [
        "Cause",
        ({ reason }) => (reason === "negative" ? badge("Below zero", "bad") : badge("No longer carried", "warn")),
      ],
      ["Balance", ({ balance }) => number(balance), "number"],
      ["", (row) => may.correct() && workButton("Settle", () => settlement(row, drawn.reload), "quiet"), "tools"],
    ],
    key: ({ cabinet, sku }) => [cabinet, sku],
    orders: [BY_CABINET, ["size", "Size"]],
    whenEmpty: "The books add up.",
  };
  const drawn = drawReport(view, report);
  return drawn.element;
}
