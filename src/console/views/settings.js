import { get, request, url } from "../api.js";
import { deviceZone } from "../calendar.js";
import { me } from "../session.js";
import { renewSettings } from "../settings.js";
import { box, help } from "../ui/dom.js";
import { WHOLE_NUMBER, field, labelled, select } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { heading } from "../ui/parts.js";

/** @import {Settings} from "../types.js" @import {Values} from "../ui/forms.js" */

const MINUTES_IN_A_YEAR = 366 * 24 * 60;

export async function tenantSettings() {
  /** @type {Settings} */
  const stored = await get(url(["settings"]));
  const zones = new Set([stored.timezone, deviceZone, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  const minutes = String(Math.ceil(stored.silent_after_secs / 60));
  const submit = async (/** @type {Values} */ { text }) => {
    const silent_after_secs = text("minutes") === minutes ? undefined : 60 * Number(text("minutes"));
    await request("PATCH", url(["settings"]), { body: { timezone: text("timezone"), silent_after_secs } });
    await renewSettings();
  };
  const fields = box(
    "card stack",
    labelled(
      "Time zone",
      select(
        [...zones].map((zone) => [zone, zone]),
        { name: "timezone", value: stored.timezone },
      ),
    ),
    help("It says when the days of reports begin, past ones too, and when goods expire."),
    field("Minutes until a cabinet is silent", "minutes", {
      ...WHOLE_NUMBER,
      min: "1",
      max: String(MINUTES_IN_A_YEAR),
      required: true,
      value: minutes,
    }),
    help("Make it longer than the longest pause between a device's requests."),
  );
  return box(
    "stack narrow",
    heading("Settings", `Of ${me.tenant}, whose prices are in ${me.currency}.`),
    form({ action: "Save settings", submit, done: "Settings saved." }, fields),
  );
}
