// The reports on money: sales, losses, and the stock's value. Their days are those of the tenant's time zone.

import { getUpTo } from "../api.js";
import { plusDays, startOf, today } from "../calendar.js";
import { counted, money, number } from "../format.js";
import { may, settings } from "../session.js";
import { barChart, salesChart, total } from "../ui/charts.js";
import { box, fill, help, link } from "../ui/dom.js";
import { chosen, dayIn } from "../ui/filters.js";
import { cabinetLink, deletedCabinets, named, tiles } from "../ui/parts.js";
import { loaded, notice } from "../ui/states.js";
import { drawReport, scopeOf } from "./report.js";

/** @import {View} from "../address.js" @import {Losses, Sales, Subject, Valuation} from "../types.js" */
/** @import {Filters} from "../ui/filters.js" @import {Column} from "../ui/table.js" @import {Report} from "./report.js" */

const BY_PRODUCT = ["product", "Product"];
const BY_CABINET = ["cabinet", "Cabinet"];

/** @param {Subject} subject */
const keyOf = ({ day, sku, cabinet, recorder }) => day ?? sku ?? cabinet ?? recorder;

/** @param {Subject} subject */
const nameOf = (subject) => subject.name ?? subject.day ?? `Key ${keyOf(subject)}`;

/** @returns {Promise<Column<Subject>>} */
async function subjectColumn() {
  const deleted = await deletedCabinets();
  const draw = (/** @type {Subject} */ subject) => {
    const { cabinet, sku } = subject;
    if (!cabinet) return named(nameOf(subject), sku);
    return deleted.has(cabinet)
      ? named(nameOf(subject), `${cabinet} · deleted`)
      : cabinetLink(cabinet, nameOf(subject));
  };
  return ["Name", draw, "wide"];
}

/** @param {View} view */
const periodOf = (view) => ({ from: dayIn(view, "from", plusDays(today(), -29)), to: dayIn(view, "to", today()) });

/** @param {Filters} filters @param {string[][]} groupings */
function periodControls(filters, groupings) {
  const { from, to } = periodOf(filters.view);
  return [filters.day("From", "from", from), filters.day("To", "to", to), filters.choice("By", "by", groupings)];
}

const zoneNote = () =>
  help(`Days are those of ${settings.timezone}. `, may.administer() && link(["settings"], "Change the time zone"));

/** @template {Subject} T @param {T[]} rows @param {(row: T) => number} figure @returns {[string, number][]} */
const greatest = (rows, figure) =>
  rows.map((row) => /** @type {[string, number]} */ ([nameOf(row), figure(row)])).sort((a, b) => b[1] - a[1]);

/** @param {{uncosted: number}[]} rows */
function uncostedNote(rows) {
  const units = total(rows, ({ uncosted }) => uncosted);
  return units > 0 && notice("warn", `The costs leave out ${counted(units, "unit")} of products that have no cost.`);
}

/** @param {View} view */
export async function sales(view) {
  const groupings = [BY_PRODUCT, BY_CABINET, ["day", "Day"]];
  const chart = box("");
  const days = async () =>
    salesChart((await getUpTo(["reports", "sales"], { ...scopeOf(view), ...periodOf(view) }, 366))[0]);
  const drawChart = () => fill(chart, loaded(days));
  drawChart();
  /** @type {Report<Sales>} */
  const report = {
    path: "sales",
    columns: [
      await subjectColumn(),
      ["Units", ({ units }) => number(units), "number"],
      ["Revenue", ({ revenue }) => money(revenue), "number"],
    ],
    key: keyOf,
    orders: [
      ["Revenue", ({ revenue }) => revenue],
      ["Units", ({ units }) => units],
      ["Name", nameOf],
    ],
    whenEmpty: "No sales in this period.",
    params: () => ({ ...periodOf(view), group_by: chosen(view, "by", groupings) }),
    controls: (filters) => periodControls(filters, groupings),
    onChange: drawChart,
    hasExport: true,
  };
  const { element, top } = drawReport(view, report);
  top.after(zoneNote(), chart);
  return element;
}

/** @param {View} view */
export async function losses(view) {
  const groupings = [BY_PRODUCT, BY_CABINET, ["recorder", "Who recorded it"]];
  const cost = (/** @type {Losses} */ row) => row.missing_cost + row.waste_cost;
  const units = (/** @type {Losses} */ row) => row.missing + row.waste;
  const summary = (/** @type {Losses[]} */ rows) => {
    const figures = [
      ["Units missing", number(total(rows, (row) => row.missing))],
      ["Their cost", money(total(rows, (row) => row.missing_cost))],
      ["Units wasted", number(total(rows, (row) => row.waste))],
      ["Their cost", money(total(rows, (row) => row.waste_cost))],
    ];
    const chart = total(rows, cost)
      ? barChart("Most lost, by cost", greatest(rows, cost), money)
      : barChart("Most lost, in units", greatest(rows, units), number);
    return box("stack", box("overview", tiles(figures), chart), uncostedNote(rows));
  };
  /** @type {Report<Losses>} */
  const report = {
    path: "losses",
    columns: [
      await subjectColumn(),
      ["Missing", (row) => number(row.missing), "number"],
      ["Surplus", (row) => number(row.surplus), "number"],
      ["Waste", (row) => number(row.waste), "number"],
      ["Cost of missing", (row) => money(row.missing_cost), "number"],
      ["Cost of waste", (row) => money(row.waste_cost), "number"],
    ],
    key: keyOf,
    orders: [
      ["Cost", cost],
      ["Missing", (row) => row.missing],
      ["Waste", (row) => row.waste],
      ["Surplus", (row) => row.surplus],
      ["Name", nameOf],
    ],
    whenEmpty: "Nothing was lost in this period.",
    params: () => ({ ...periodOf(view), group_by: chosen(view, "by", groupings) }),
    controls: (filters) => periodControls(filters, groupings),
    summary,
    hasExport: true,
  };
  const { element, top } = drawReport(view, report);
  top.after(zoneNote());
  return element;
}

/** @param {View} view */
export async function valuation(view) {
  const groupings = [BY_CABINET, BY_PRODUCT];
  const at = () => {
    const day = dayIn(view, "on");
    return day && day < today() ? startOf(plusDays(day, 1), settings.timezone) : null;
  };
  const summary = (/** @type {Valuation[]} */ rows) => {
    const figures = [
      ["At cost", money(total(rows, (row) => row.cost))],
      ["At selling prices", money(total(rows, (row) => row.retail))],
      ["Units", number(total(rows, (row) => row.quantity))],
    ];
    const chart = barChart(
      "Worth most, at selling prices",
      greatest(rows, (row) => row.retail),
      money,
    );
    return box("stack", box("overview", tiles(figures), chart), uncostedNote(rows));
  };
  /** @type {Report<Valuation>} */
  const report = {
    path: "valuation",
    columns: [
      await subjectColumn(),
      ["Units", (row) => number(row.quantity), "number"],
      ["At cost", (row) => money(row.cost), "number"],
      ["At selling prices", (row) => money(row.retail), "number"],
    ],
    key: keyOf,
    orders: [
      ["Selling prices", (row) => row.retail],
      ["Cost", (row) => row.cost],
      ["Units", (row) => row.quantity],
      ["Name", nameOf],
    ],
    whenEmpty: "The cabinets hold nothing.",
    params: () => ({ at: at(), group_by: chosen(view, "by", groupings) }),
    controls: (filters) => [filters.day("At the end of (now if empty)", "on"), filters.choice("By", "by", groupings)],
    summary,
    hasExport: true,
  };
  const { element, top } = drawReport(view, report);
  top.after(zoneNote());
  return element;
}
