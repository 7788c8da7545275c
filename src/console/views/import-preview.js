// How a file was understood.

import { counted, number } from "../format.js";
import { box, h } from "../ui/dom.js";
import { labelled, select } from "../ui/forms.js";
import { named } from "../ui/parts.js";
import { notice } from "../ui/states.js";
import { table } from "../ui/table.js";

/** @import {FileColumn, ImportReport, RowError} from "../types.js" @import {Column} from "../ui/table.js" */

/** @param {string[]} fields @param {FileColumn[]} columns @param {(field: string, column: string) => unknown} choose */
export function mapping(fields, columns, choose) {
  const choices = [["", "Not in this file"], ...columns.map(({ map_as }) => [map_as, map_as])];
  const controls = fields.map((field) => {
    const value = columns.find((column) => column.fields.includes(field))?.map_as ?? "";
    const control = select(choices, { name: field, value, onchange: () => choose(field, control.value) });
    return labelled(field, control);
  });
  return h("section", { className: "stack" }, h("h2", {}, "Which column holds what"), box("toolbar", ...controls));
}

/** @param {FileColumn[]} columns */
export function sample(columns) {
  /** @type {Column<number>[]} */
  const cells = columns.map(({ name, fields, sample }) => [name, (row) => sample[row], fields.length ? "" : "ignored"]);
  return table(cells, [...(columns[0]?.sample.keys() ?? [])]);
}

/** @param {ImportReport} report */
export function rowErrors({ skipped, errors }) {
  /** @type {Column<RowError>[]} */
  const columns = [
    ["Where", ({ row, column }) => named(`Row ${row}`, column), "slot"],
    [
      "Cause",
      ({ detail }) =>
        detail.replace(/send decimal=.*/, "choose the decimal mark above").replace(/with map=.*/, "above."),
    ],
  ];
  const isCut = new Set(errors.map(({ row }) => row)).size < skipped;
  const summary = `${counted(skipped, "row")} cannot be imported.${isCut ? " The first are listed." : ""}`;
  return skipped > 0 && box("stack errors", notice("bad", summary), table(columns, errors));
}

/** @param {ImportReport} report */
export function outcome({ created, updated, unchanged, removed, cabinets_created, skipped }) {
  const always = [`${number(created)} new`, `${number(updated)} changed`, `${number(unchanged)} unchanged`];
  const sometimes = [
    removed && `${number(removed)} taken out of cabinets`,
    cabinets_created && counted(cabinets_created, "new cabinet"),
    skipped && `${counted(skipped, "row")} skipped`,
  ];
  return [...always, ...sometimes].filter(Boolean).join(", ");
}
