import { get, post, url } from "../api.js";
import { ago, counted, number, percent, timeZone } from "../format.js";
import { may } from "../session.js";
import { address, box, button, h, link } from "../ui/dom.js";
import { field, formDialog, searchBox, select } from "../ui/forms.js";
import { badge, cabinetLink, exportButton, fillBar, heading } from "../ui/parts.js";
import { salesChart } from "../ui/sales-chart.js";
import { empty, loaded } from "../ui/states.js";
import { pagedTable } from "../ui/table.js";

/** @import {Cabinet, Fill, FleetSummary, Page, Sales} from "../types.js" */
/** @import {Values} from "../ui/forms.js" @import {Column} from "../ui/table.js" */

/** @type {Column<Cabinet>[]} */
export const CABINET_COLUMNS = [
  ["Cabinet", ({ code, name }) => cabinetLink(code, name)],
  ["Location", ({ location }) => location, "roomy"],
  ["Fill", ({ fill }) => fillLevel(fill)],
  ["Attention", ({ fill }) => attention(fill)],
  ["Last seen", ({ last_seen_at }) => ago(last_seen_at), "roomy"],
];

export function fleet() {
  const search = searchBox("Search cabinets", () => list.reload());
  const orders = [
    ["attention", "Needs attention first"],
    ["code", "By code"],
  ];
  const order = select(orders, { ariaLabel: "Order", onchange: () => list.reload() });
  const firstSteps = () =>
    empty("No cabinets yet.", may.administer() && link(["import"], "Import products and a planogram"));
  const list = pagedTable({
    path: ["cabinets"],
    params: () => ({ q: search.value, sort: order.value }),
    columns: CABINET_COLUMNS,
    whenEmpty: () => (search.value ? empty("No cabinet matches.") : firstSteps()),
  });
  const create = may.administer() && button("New cabinet", createCabinet, "primary");
  return box(
    "stack",
    heading("Fleet", "What needs attention today.", exportButton("stock", undefined, "Export stock"), create),
    box("overview", loaded(summary), loaded(recentSales)),
    box("toolbar", search, order),
    list.element,
  );
}

async function summary() {
  /** @type {FleetSummary} */
  const { cabinets, with_empty_items, with_low_items, capacity, quantity } = await get(url(["reports", "fleet"]));
  const tiles = [
    ["Cabinets", number(cabinets)],
    ["Fill level", percent(quantity, capacity)],
    ["With empty items", number(with_empty_items)],
    ["With low items", number(with_low_items)],
  ];
  return box("tiles", ...tiles.map(([label, figure]) => box("card", h("span", {}, label), h("strong", {}, figure))));
}

async function recentSales() {
  /** @type {Page<Sales>} */
  const days = await get(url(["reports", "sales"], { tz: timeZone }));
  return salesChart(days.items);
}

/** @param {Fill} fill */
function fillLevel({ quantity, capacity }) {
  return box("level", fillBar(quantity, capacity, quantity <= capacity / 3), percent(quantity, capacity));
}

/** @param {Fill} fill */
export function attention({ items, empty_items, low_items }) {
  const low = low_items - empty_items;
  const fine = items ? badge(`${counted(items, "item")} fine`, "good") : badge("No assortment");
  return box(
    "badges",
    empty_items > 0 && badge(`${empty_items} empty`, "bad"),
    low > 0 && badge(`${low} low`, "warn"),
    !low_items && fine,
  );
}

function createCabinet() {
  const submit = async (/** @type {Values} */ value) => {
    /** @type {Cabinet} */
    const made = await post(url(["cabinets"]), {
      code: value("code"),
      name: value("name"),
      location: value("location") || null,
    });
    location.hash = address(["cabinets", made.code, "assortment"]);
  };
  const code = field("Code, which cannot be changed later", "code", { required: true });
  formDialog(
    "New cabinet",
    { action: "Create", submit },
    code,
    field("Name", "name", { required: true }),
    field("Location", "location"),
  );
}
