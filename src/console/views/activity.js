// Who did what.

import { EVENT_TYPES, isForAdmins } from "../event-types.js";
import { dateTime, personName } from "../format.js";
import { may } from "../session.js";
import { differences } from "../ui/changes.js";
import { box, h, link } from "../ui/dom.js";
import { Filters, chosen } from "../ui/filters.js";
import { apiList } from "../ui/lists.js";
import { deletedCabinets, heading, named } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { scopeOf } from "./report.js";

/** @import {View} from "../address.js" @import {Happening} from "../types.js" @import {Column} from "../ui/table.js" */

const REFRESH_MS = 10_000;

/** An event's sentence names only its first few changes. @param {Happening} event */
function what({ text, data: { changes, before, after } }) {
  if (!/ and \d+ more/.test(text)) return text;
  const ofItems = changes?.map((change) => box("", h("strong", {}, change.sku), differences(change)));
  const all = ofItems ?? (before && after ? [differences({ before, after })] : []);
  return all.length ? box("", text, h("details", {}, h("summary", {}, "All changes"), ...all)) : text;
}

/** @param {View} view */
export async function activity(view) {
  const deleted = await deletedCabinets();
  const known = EVENT_TYPES.filter(([type]) => may.administer() || !isForAdmins(type));
  const types = [["", "Everything"], ["edits", "All edits by people"], ...known];
  const type = () => {
    const choice = chosen(view, "type", types);
    return choice === "edits"
      ? known.map(([type]) => type).filter((type) => /(created|updated|deleted|revoked)$/.test(type))
      : choice;
  };
  /** @type {Column<Happening>[]} */
  const columns = [
    ["When", ({ timestamp }) => dateTime(timestamp), "time"],
    ["Who", ({ actor }) => named(personName(actor), actor?.role), "slot"],
    ["What", what, "wide"],
    [
      "Cabinet",
      ({ data: { cabinet } }) => cabinet && (deleted.has(cabinet) ? cabinet : link(["cabinets", cabinet], cabinet)),
      "time",
    ],
  ];
  const params = () => ({ ...scopeOf(view), type: type(), order: "newest" });
  const list = apiList(
    { view, columns, key: ({ id }) => id, whenEmpty: () => empty("Nothing of the kind has happened lately.") },
    ["events"],
    params,
  );
  // By tag, the server looks through the log a page at a time, which is too much to repeat unasked.
  view.every(REFRESH_MS, async () => scopeOf(view).tag || list.reload());
  const filters = new Filters(view, list.restart);
  const toolbar = box("toolbar", ...filters.scope(), filters.choice("Type", "type", types));
  return box("stack", heading("Activity", "Who did what, the latest first."), toolbar, list.element);
}
