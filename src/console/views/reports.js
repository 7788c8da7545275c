// The reports' tabs, and those on stock.

import { redraw } from "../address.js";
import { ago, counted, number, shortDay } from "../format.js";
import { deviceZone, plusDays, today } from "../calendar.js";
import { may } from "../session.js";
import { renewSettings } from "../settings.js";
import { barChart, total } from "../ui/charts.js";
import { box } from "../ui/dom.js";
import { chosen, dayIn } from "../ui/filters.js";
import { workButton } from "../ui/forms.js";
import { badge, cabinetLink, fillBar, heading, tabs, tiles } from "../ui/parts.js";
import { loaded } from "../ui/states.js";
import { losses, sales, valuation } from "./books.js";
import { BY_PLACE, PLACE, drawReport, scopeOf } from "./report.js";
import { settlement } from "./settle.js";

/** @import {View} from "../address.js" @import {Cabinet, Discrepancy, Expiring, Level} from "../types.js" */
/** @import {Report} from "./report.js" */

const REPORTS = [
  {
    name: "low-stock",
    label: "Low stock",
    about: "Items at or under their low level, the empty ones too.",
    draw: lowStock,
  },
  {
    name: "expiring",
    label: "Expiring",
    about: "What must come out, as reckoned from the dates of what went in.",
    draw: expiring,
  },
  { name: "silent", label: "Silent cabinets", about: "Devices that have not been heard from.", draw: silent },
  { name: "discrepancies", label: "Discrepancies", about: "Where the books are off.", draw: discrepancies },
  { name: "sales", label: "Sales", about: "Voided sales are left out.", draw: sales },
  {
    name: "losses",
    label: "Losses",
    about: "What counts found missing, and what was thrown away, at today's costs.",
    draw: losses,
  },
  {
    name: "stock-value",
    label: "Stock value",
    about: "What the cabinets hold, at today's costs and prices.",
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
    tabs(["reports"], name, offered, () => ({ ...scopeOf(view), from: view.get("from"), to: view.get("to") })),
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
    orders: [...BY_PLACE, ["Emptiest", ({ quantity, capacity }) => -quantity / capacity]],
    whenEmpty: "Nothing is low.",
  };
  return drawReport(view, report).element;
}

/** @param {View} view */
function expiring(view) {
  const day = may.readBooks() ? today() : today(deviceZone);
  const by = () => dayIn(view, "by", plusDays(day, 3));
  const summary = (/** @type {Expiring[]} */ rows) => {
    const units = (/** @type {(last: string) => boolean} */ fits) =>
      total(
        rows.filter((row) => fits(row.expires_on)),
        (row) => row.quantity,
      );
    const days = [...new Set(rows.map((row) => row.expires_on))].filter((last) => last >= day).sort();
    const figures = [
      ["Past their date", number(units((last) => last < day))],
      ["Last day today", number(units((last) => last === day))],
      ["Later", number(units((last) => last > day))],
      ["Cabinets", number(new Set(rows.map((row) => row.cabinet)).size)],
    ];
    /** @type {[string, number][]} */
    const bars = [
      ["Past", units((last) => last < day)],
      ...days.map((one) => /** @type {[string, number]} */ ([shortDay(one), units((last) => last === one)])),
    ];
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
    orders: [["Soonest", ({ expires_on }) => expires_on], ...BY_PLACE, ["Units", ({ quantity }) => quantity]],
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
    orders: [
      ["Cabinet", ({ code }) => code],
      ["Last seen", ({ last_seen_at }) => Date.parse(last_seen_at ?? "") || 0],
    ],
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
    orders: [...BY_PLACE, ["Size", ({ balance }) => Math.abs(balance)]],
    whenEmpty: "The books add up.",
  };
  const drawn = drawReport(view, report);
  return drawn.element;
}
