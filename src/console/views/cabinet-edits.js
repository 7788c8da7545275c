// Editing and deleting a cabinet.

import { go, redraw } from "../address.js";
import { getForEdit, url } from "../api.js";
import { counted } from "../format.js";
import { edit, remove } from "../saving.js";
import { heldBy, unitsIn } from "../shelves.js";
import { field } from "../ui/fields.js";
import { confirmDialog, formDialog } from "../ui/forms.js";
import { lookalikeChoice } from "../ui/lookalikes.js";
import { notice } from "../ui/states.js";

/** @import {Cabinet} from "../types.js" @import {Values} from "../ui/forms.js" */

/** @param {Partial<Cabinet>} cabinet */
export const cabinetFields = ({ name = "", location, tags = [] }) => [
  field("Name", "name", { value: name, required: true }),
  field("Location", "location", { value: location ?? "" }),
  field("Tags, with commas between", "tags", { value: tags.join(", ") }),
];

/** @param {Values} values @param {string[]} stored tags, which may have commas of their own */
export function describedBy({ text }, stored = []) {
  const typed = text("tags")
    .split(",")
    .map((tag) => tag.trim());
  return {
    name: text("name"),
    location: text("location") || null,
    tags: text("tags") === stored.join(", ") ? stored : typed.filter(Boolean),
  };
}

/** @param {string} code @returns {Promise<() => unknown>} */
export async function editing(code) {
  const address = url(["cabinets", code]);
  /** @type {[Cabinet, string]} */
  const [cabinet, version] = await getForEdit(address);
  const lookalikes = lookalikeChoice();
  const submit = (/** @type {Values} */ values) =>
    lookalikes.send(values, (params) => edit("PATCH", address, describedBy(values, cabinet.tags), version, params));
  const reload = () => editing(code).then((open) => open());
  return () =>
    formDialog(
      `Edit ${code}`,
      { action: "Save", submit, done: "Cabinet saved.", then: redraw, reload },
      ...cabinetFields(cabinet),
      lookalikes.element,
    );
}

/** @param {string} code */
export async function deletion(code) {
  const items = await heldBy({ cabinet: code });
  const stock = `The books say that it holds ${counted(unitsIn(items), "unit")}. They are recorded as removed, and leave the stock's value.`;
  const options = {
    action: "Delete",
    submit: () => remove(url(["cabinets", code])),
    done: `Deleted ${code}.`,
    then: () => go(["fleet"]),
  };
  const consequence = "Its device keys stop working, and its assortment is emptied. Its ledger is kept.";
  return () => confirmDialog(`Delete ${code}?`, options, consequence, unitsIn(items) > 0 && notice("warn", stock));
}
