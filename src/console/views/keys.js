import { post, request, url } from "../api.js";
import { ago, dateTime } from "../format.js";
import { me } from "../session.js";
import { box, button, h } from "../ui/dom.js";
import { confirmDialog, dialog, field, formDialog, labelled, select, workButton } from "../ui/forms.js";
import { badge, heading, named } from "../ui/parts.js";
import { empty, toast } from "../ui/states.js";
import { pagedTable } from "../ui/table.js";

/** @import {Key} from "../types.js" @import {Values} from "../ui/forms.js" @import {Column} from "../ui/table.js" */

const ROLES = [
  ["viewer", "Viewer: reads everything but keys"],
  ["staff", "Staff: also restocks, counts and voids"],
  ["admin", "Admin: does everything"],
];

export function keys() {
  const list = keyList(null);
  const subtitle = "One for each person or program. A cabinet's own keys are made on its page.";
  return box(
    "stack",
    heading(
      "Keys",
      subtitle,
      button("New key", () => create(null, list.reload), "primary"),
    ),
    list.element,
  );
}

/** @param {string} code */
export function deviceKeys(code) {
  const list = keyList(code);
  return box(
    "stack",
    list.element,
    box(
      "actions",
      button("New device key", () => create(code, list.reload), "primary"),
    ),
  );
}

/** @param {string | null} cabinet */
function keyList(cabinet) {
  /** @type {Column<Key>[]} */
  const columns = [
    ["Key", ({ id, name }) => named(name ?? "Unnamed", `Number ${id}${id === me.id ? ", which you are using" : ""}`)],
    ["Role", ({ role }) => badge(role)],
    [
      "Made",
      ({ created_at, created_by }) =>
        named(dateTime(created_at), created_by ? `by key ${created_by}` : "on the server"),
      "roomy",
    ],
    ["Last used", ({ last_used_at }) => ago(last_used_at)],
    ["", (key) => button("Revoke", () => revoke(key, list.reload), "quiet"), "tools"],
  ];
  const whenEmpty = () => empty("This cabinet has no key. Its device needs one to poll stock and report sales.");
  // A thousand device keys would bury those of people.
  const role = cabinet ? [] : ROLES.map(([role]) => role);
  const list = pagedTable({ path: ["keys"], params: () => ({ cabinet, role }), columns, whenEmpty });
  return list;
}

/** @param {string | null} cabinet @param {() => unknown} onDone */
function create(cabinet, onDone) {
  const submit = async (/** @type {Values} */ value) => {
    /** @type {{key: string}} */
    const { key } = await post(url(["keys"]), {
      role: cabinet ? "device" : value("role"),
      name: value("name") || null,
      cabinet,
    });
    reveal(key);
    onDone();
  };
  const role = !cabinet && labelled("Role", select(ROLES, { name: "role" }));
  formDialog(cabinet ? `New key for ${cabinet}` : "New key", { action: "Create", submit }, field("Name", "name"), role);
}

/** @param {string} key */
function reveal(key) {
  const shown = h("input", { value: key, readOnly: true, className: "secret", ariaLabel: "The new key" });
  shown.onfocus = () => shown.select();
  const copy = workButton("Copy", async () => {
    await navigator.clipboard.writeText(key);
    copy.textContent = "Copied";
  });
  // There is no clipboard on plain HTTP.
  copy.hidden = !navigator.clipboard;
  dialog("Copy this key now", (close) =>
    box(
      "stack",
      h("p", {}, "It is shown only this once."),
      shown,
      box("actions", copy, button("Done", close, "primary")),
    ),
  );
}

/** @param {Key} key @param {() => unknown} onDone */
function revoke({ id, name }, onDone) {
  const consequence =
    id === me.id ? "You are using this key, and will be signed out." : "Whatever uses it is shut out at once.";
  confirmDialog(`Revoke ${name ?? `key ${id}`}?`, consequence, "Revoke", async () => {
    await request("DELETE", url(["keys", String(id)]));
    toast("Key revoked.");
    onDone();
  });
}
