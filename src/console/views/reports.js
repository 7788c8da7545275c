import { getUpTo, now } from "../api.js";
import { money, number, timeZone } from "../format.js";
import { may } from "../session.js";
import { box, button, fill, h } from "../ui/dom.js";
import { labelled, select } from "../ui/forms.js";
import { badge, cabinetLink, exportButton, fillBar, heading, named, tabs } from "../ui/parts.js";
import { salesChart } from "../ui/sales-chart.js";
import { empty, loaded } from "../ui/states.js";
import { pagedTable } from "../ui/table.js";
import { CABINET_COLUMNS } from "./fleet.js";
import { settle } from "./settle.js";

/** @import {Discrepancy, Level, Place, Sales, Visit} from "../types.js" @import {Column} from "../ui/table.js" */

const REPORTS = [
  { name: "low-stock", label: "Low stock", about: "Items at or under their low level.", view: lowStock },
  { name: "silent", label: "Silent cabinets", about: "Devices that have not been heard from.", view: silent },
  {
    name: "discrepancies",
    label: "Discrepancies",
    about: "Where the books are off. A count settles it.",
    view: discrepancies,
  },
  { name: "sales", label: "Sales", about: `Days are those of ${timeZone}. Voided sales are left out.`, view: sales },
];

/** @type {Column<Place>[]} */
const PLACE = [
  ["Cabinet", ({ cabinet, cabinet_name }) => cabinetLink(cabinet, cabinet_name)],
  ["Product", ({ name, sku }) => named(name, sku)],
];

/** @param {Visit} visit */
export function reports({ path }) {
  const { name, about, view } = REPORTS.find((report) => report.name === path[0]) ?? REPORTS[0];
  return box("stack", heading("Reports", about), tabs(["reports"], name, REPORTS), view());
}

function lowStock() {
  /** @type {Column<Level>[]} */
  const columns = [
    ...PLACE,
    ["Slot", ({ slots }) => slots.join(" "), "roomy"],
    ["Stock", ({ quantity, capacity }) => box("level", fillBar(quantity, capacity, true), `${quantity} / ${capacity}`)],
    ["Low at", ({ low_at }) => low_at, "number roomy"],
  ];
  return pagedTable({
    path: ["reports", "low-stock"],
    params: () => ({}),
    columns,
    whenEmpty: () => empty("Nothing is low."),
  }).element;
}

function silent() {
  const spans = Object.entries({
    600: "10 minutes",
    3600: "An hour",
    21600: "6 hours",
    86400: "A day",
    604800: "A week",
  });
  const span = select(spans, { value: "3600", onchange: () => list.reload() });
  const [cabinet, location, , , [lastSeen, cell]] = CABINET_COLUMNS;
  const list = pagedTable({
    path: ["reports", "silent-cabinets"],
    params: () => ({ for_secs: span.value }),
    columns: [cabinet, location, [lastSeen, cell]],
    whenEmpty: () => empty("Every cabinet has been heard from."),
  });
  return box("stack", box("toolbar", labelled("Silent for", span)), list.element);
}

function discrepancies() {
  /** @type {Column<Discrepancy>[]} */
  const columns = [
    ...PLACE,
    [
      "Cause",
      ({ reason }) => (reason === "negative" ? badge("Below zero", "bad") : badge("No longer carried", "warn")),
    ],
    ["Balance", ({ balance }) => number(balance), "number"],
    ["", (place) => may.record() && button("Count", () => settle(place, list.reload), "quiet"), "tools"],
  ];
  const list = pagedTable({
    path: ["reports", "discrepancies"],
    params: () => ({}),
    columns,
    whenEmpty: () => empty("The books add up."),
  });
  return list.element;
}

function sales() {
  const [chart, onchange] = [box(""), () => update()];
  const [from, to] = [29, 0].map((daysAgo) => h("input", { type: "date", value: dayBefore(daysAgo), onchange }));
  const grouping = select(Object.entries({ product: "Product", cabinet: "Cabinet", day: "Day" }), { onchange });
  const period = () => ({ from: from.value, to: to.value, tz: timeZone });
  /** @type {Column<Sales>[]} */
  const columns = [
    ["", ({ day, sku, cabinet, name = "" }) => day ?? (cabinet ? cabinetLink(cabinet, name) : named(name, sku))],
    ["Units", ({ units }) => number(units), "number"],
    ["Revenue", ({ revenue }) => money(revenue), "number"],
  ];
  const params = () => ({ ...period(), group_by: grouping.value });
  const list = pagedTable({
    path: ["reports", "sales"],
    params,
    columns,
    whenEmpty: () => empty("No sales in this period."),
  });
  const drawChart = () =>
    fill(
      chart,
      loaded(async () => salesChart((await getUpTo(["reports", "sales"], period(), 366))[0])),
    );
  const update = () => [list.reload(), drawChart()];
  const lines = () => ({ kind: "sale", from: midnight(from.value, 0), to: midnight(to.value, 1) });
  drawChart();
  const controls = [
    labelled("From", from),
    labelled("To", to),
    labelled("By", grouping),
    exportButton("movements", lines, "Export sales"),
  ];
  return box("stack", box("toolbar", ...controls), chart, list.element);
}

/** @param {number} days */
function dayBefore(days) {
  const today = now();
  return new Date(Date.UTC(today.getFullYear(), today.getMonth(), today.getDate() - days)).toISOString().slice(0, 10);
}

/** @param {string} day @param {number} daysLater */
function midnight(day, daysLater) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return time.toJSON();
}
