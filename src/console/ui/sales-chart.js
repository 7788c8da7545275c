// Revenue by day.

import { counted, money, shortDay } from "../format.js";
import { box, h } from "./dom.js";

/** @import {Sales} from "../types.js" */

/** @param {Sales[]} days */
export function salesChart(days) {
  const peak = Math.max(...days.map((day) => day.revenue));
  const sum = (/** @type {"revenue" | "units"} */ figure) => days.reduce((total, day) => total + day[figure], 0);
  const bars = days.map(({ day = "", units, revenue }) => {
    const [bar, title] = [box(""), `${shortDay(day)}: ${money(revenue)}, ${counted(units, "unit")}`];
    bar.style.height = `${peak ? (100 * revenue) / peak : 0}%`;
    return h("div", { title, role: "img", ariaLabel: title }, bar);
  });
  const [first, last] = [days[0], days[days.length - 1]].map(({ day = "" }) => h("span", {}, shortDay(day)));
  const total = h("strong", {}, money(sum("revenue")));
  const caption = `Sales in ${counted(days.length, "day")} · ${counted(sum("units"), "unit")}`;
  const middle = h("span", {}, peak ? `Best day ${money(peak)}` : "No sales in this period");
  const parts = [
    h("figcaption", {}, h("span", {}, caption), total),
    box("bars", ...bars),
    box("axis", first, middle, last),
  ];
  return h("figure", { className: "chart card" }, ...parts);
}
