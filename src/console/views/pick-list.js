// Choose cabinets, then print what to load on the van and what goes where.

import { getUpTo, now } from "../api.js";
import { counted, dateTime, inShelfOrder, number } from "../format.js";
import { address, box, button, fill, h, link } from "../ui/dom.js";
import { checkbox, searchBox, workButton } from "../ui/forms.js";
import { exportButton, heading, named } from "../ui/parts.js";
import { empty, notice } from "../ui/states.js";
import { pagedTable, table } from "../ui/table.js";
import { attention } from "./fleet.js";

/** @import {Cabinet, Level, PickTotal, Visit} from "../types.js" @import {Column} from "../ui/table.js" */

/** More than one van takes, and few enough for an address that proxies accept. */
const MOST_CABINETS = 100;
const MOST_ROWS = 50_000;

/** The chosen cabinets are in the address, so that a route can be bookmarked. @param {Visit} visit */
export const pickList = ({ path }) => (path.length ? printable(path) : chooser());

function chooser() {
  /** @type {Set<string>} */
  const chosen = new Set();
  const make = button("", () => (location.hash = address(["pick-list", ...chosen])), "primary");
  const update = () => {
    make.disabled = !chosen.size || chosen.size > MOST_CABINETS;
    fill(
      make,
      chosen.size > MOST_CABINETS
        ? `Choose at most ${MOST_CABINETS}`
        : `Make pick list${chosen.size ? ` for ${counted(chosen.size, "cabinet")}` : ""}`,
    );
  };
  const choice = (/** @type {Cabinet} */ { code, name }) => {
    const onchange = () => {
      if (!chosen.delete(code)) chosen.add(code);
      update();
    };
    return checkbox(named(name, code), { checked: chosen.has(code), onchange });
  };
  /** @type {Column<Cabinet>[]} */
  const columns = [
    ["Cabinet", choice],
    ["Location", ({ location }) => location, "roomy"],
    ["Attention", ({ fill }) => attention(fill)],
    ["To pick", ({ fill }) => number(fill.capacity - fill.quantity), "number"],
  ];
  const search = searchBox("Search cabinets", () => list.reload());
  const params = () => ({ q: search.value, sort: "attention" });
  const list = pagedTable({ path: ["cabinets"], params, columns, whenEmpty: () => empty("No cabinets found.") });
  const chooseAll = async () =>
    list.element.querySelectorAll("input").forEach((input) => input.checked || input.click());
  update();
  const title = heading("Pick list", "Choose the cabinets on today's route.", make);
  return box("stack", title, box("toolbar", search, workButton("Choose all shown", chooseAll)), list.element);
}

/** @type {Column<unknown>} */
const TICK = ["Done", () => box("tick"), "number"];

/** @type {Column<PickTotal>[]} */
const VAN = [
  ["Product", ({ name, sku }) => named(name, sku)],
  ["Cabinets", ({ cabinets }) => cabinets, "number"],
  ["Pick", ({ pick }) => h("strong", {}, number(pick)), "number"],
  TICK,
];

/** @type {Column<Level>[]} */
const STOP = [
  ["Slot", ({ slots }) => slots.join(" "), "slot"],
  ["Product", ({ name, sku }) => named(name, sku)],
  ["Has", ({ quantity, capacity }) => `${quantity} / ${capacity}`, "number"],
  ["Pick", ({ pick }) => h("strong", {}, number(pick)), "number"],
  TICK,
];

/** @param {string[]} cabinet */
async function printable(cabinet) {
  /** @type {[Level[], boolean]} */
  const [levels, isCut] = await getUpTo(["reports", "pick-list"], { cabinet }, MOST_ROWS);
  const stops = cabinet.map((code) =>
    levels.filter((level) => level.cabinet === code.replace(/[a-z]/g, (it) => it.toUpperCase())),
  );
  const section = (/** @type {string} */ title, /** @type {Node} */ sheet) =>
    h("section", { className: "stack stop" }, h("h2", {}, title), sheet);
  const units = levels.reduce((sum, level) => sum + level.pick, 0);
  const subtitle = `${counted(units, "unit")} for ${counted(cabinet.length, "cabinet")}, as of ${dateTime(now().toISOString())}`;
  const actions = [
    link(["pick-list"], "Choose again"),
    exportButton("pick-list", () => ({ cabinet })),
    button("Print", () => print(), "primary"),
  ];
  return box(
    "stack",
    heading("Pick list", subtitle, ...actions),
    isCut && notice("warn", "This list is too long to show whole. Export it, or choose fewer cabinets."),
    levels.length ? section("Load the van", table(VAN, totals(levels))) : empty("These cabinets are full."),
    ...stops
      .filter((stop) => stop.length)
      .map((stop) => section(`${stop[0].cabinet_name} · ${stop[0].cabinet}`, table(STOP, inShelfOrder(stop)))),
  );
}

/** Summed here, so that a sale between two requests cannot make the van and the stops disagree. @param {Level[]} levels */
function totals(levels) {
  /** @type {Map<string, PickTotal>} */
  const bySku = new Map();
  for (const { sku, name, pick } of levels) {
    const before = bySku.get(sku) ?? { pick: 0, cabinets: 0 };
    bySku.set(sku, { sku, name, pick: before.pick + pick, cabinets: before.cabinets + 1 });
  }
  return [...bySku.values()].sort((a, b) => a.sku.localeCompare(b.sku));
}
