// One cabinet's heading and tabs.

import { get, getForEdit, request, url } from "../api.js";
import { ago } from "../format.js";
import { may } from "../session.js";
import { address, box, button, redraw } from "../ui/dom.js";
import { confirmDialog, field, formDialog, workButton } from "../ui/forms.js";
import { heading, tabs } from "../ui/parts.js";
import { loaded, toast } from "../ui/states.js";
import { assortment } from "./assortment.js";
import { deviceKeys } from "./keys.js";
import { ledger } from "./ledger.js";
import { restock } from "./restock.js";
import { liveStock } from "./stock.js";

/** @import {Cabinet, Visit} from "../types.js" @import {Values} from "../ui/forms.js" */

/** @type {{name: string, label: string, view: (code: string, signal: AbortSignal) => Node | Promise<Node>, when?: () => boolean}[]} */
const TABS = [
  { name: "stock", label: "Stock", view: liveStock },
  { name: "restock", label: "Restock", view: restock, when: may.record },
  { name: "ledger", label: "Ledger", view: ledger },
  { name: "assortment", label: "Assortment", view: assortment },
  { name: "keys", label: "Device keys", view: deviceKeys, when: may.administer },
];

/** @param {Visit} visit */
export async function cabinet({ path: [asked = "", tabName], signal }) {
  /** @type {Cabinet} */
  const { code, name, location, last_seen_at } = await get(url(["cabinets", asked]));
  const offered = TABS.filter((tab) => tab.when?.() ?? true);
  const tab = offered.find((tab) => tab.name === tabName) ?? offered[0];
  const facts = [code, location, `Last seen ${ago(last_seen_at).toLowerCase()}`].filter(Boolean).join(" · ");
  const actions = may.administer() ? [workButton("Edit", () => edit(code)), button("Delete", () => remove(code))] : [];
  return box(
    "stack",
    heading(name, facts, ...actions),
    tabs(["cabinets", code], tab.name, offered),
    loaded(() => tab.view(code, signal)),
  );
}

/** @param {string} code */
async function edit(code) {
  /** @type {[Cabinet, Record<string, string>]} */
  const [{ name, location }, headers] = await getForEdit(url(["cabinets", code]));
  const submit = async (/** @type {Values} */ value) => {
    const body = { name: value("name"), location: value("location") || null };
    await request("PATCH", url(["cabinets", code]), { body, headers });
    redraw();
  };
  const fields = [
    field("Name", "name", { value: name, required: true }),
    field("Location", "location", { value: location ?? "" }),
  ];
  formDialog(`Edit ${code}`, { action: "Save", submit, reload: () => edit(code) }, ...fields);
}

/** @param {string} code */
function remove(code) {
  const consequence = "Its device keys stop working, and its assortment is emptied. Its ledger is kept.";
  confirmDialog(`Delete ${code}?`, consequence, "Delete", async () => {
    await request("DELETE", url(["cabinets", code]));
    toast(`Deleted ${code}.`);
    location.hash = address(["fleet"]);
  });
}
