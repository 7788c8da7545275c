// Giving other cabinets this one's assortment, after a preview.

import { post, url } from "../api.js";
import { counted } from "../format.js";
import { changeList, outcome } from "../ui/changes.js";
import { box, h, help } from "../ui/dom.js";
import { checkbox } from "../ui/fields.js";
import { allTags, picker } from "../ui/filters.js";
import { formDialog } from "../ui/forms.js";
import { loaded, notice, toast } from "../ui/states.js";

/** @import {ImportReport} from "../types.js" @import {Values} from "../ui/forms.js" */
/** @typedef {{from: string, tags: string[], cabinets: string[]}} Copy */

/** @type {(copy: Copy, dry_run: boolean) => Promise<ImportReport>} */
const send = (copy, dry_run) => post(url(["assortments", "copy"]), { ...copy, dry_run });

/** @param {string} from @param {boolean} hasUnsavedChanges */
export function copyLayout(from, hasUnsavedChanges) {
  const cabinets = box("choices");
  const add = (/** @type {{code: string, name: string}} */ { code, name }) =>
    cabinets.append(checkbox(`${name} · ${code}`, { name: "cabinet", value: code, checked: true }));
  const tags = loaded(async () =>
    box(
      "choices",
      ...(await allTags()).map(({ tag, cabinets }) =>
        checkbox(`${tag} · ${counted(cabinets, "cabinet")}`, { name: "tag", value: tag }),
      ),
    ),
  );
  const submit = async (/** @type {Values} */ { all }) => {
    const copy = { from, tags: all("tag"), cabinets: all("cabinet") };
    if (!copy.tags.length && !copy.cabinets.length) throw new Error("Choose at least one tag or cabinet.");
    return { copy, report: await send(copy, true) };
  };
  formDialog(
    `Copy the assortment of ${from}`,
    { action: "Preview", submit, then: confirm },
    help("They get its products, slots, capacities and levels. They keep their own prices and their stock."),
    hasUnsavedChanges && notice("warn", "Your unsaved changes are not part of it."),
    tags,
    picker("Add a cabinet", "cabinets", add),
    cabinets,
  );
}

/** @param {{copy: Copy, report: ImportReport}} preview */
function confirm({ copy, report }) {
  const submit = async () => toast(`Copied: ${outcome(await send(copy, false))}.`);
  const stranded = report.removed > 0 && " What they hold of those stays inside until a visit takes it out.";
  const summary = notice(
    report.removed ? "warn" : "good",
    h("span", {}, `If you copy this: ${outcome(report)}.`, stranded),
  );
  formDialog(
    `Copy the assortment of ${copy.from}?`,
    { action: "Copy", submit },
    summary,
    changeList(report),
  ).classList.add("broad");
}
