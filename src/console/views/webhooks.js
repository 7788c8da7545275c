import { now, post, request, url } from "../api.js";
import { EVENT_TYPES, typeLabel } from "../event-types.js";
import { ago, counted } from "../format.js";
import { createWithSecret, remove } from "../saving.js";
import { Kept } from "../storage.js";
import { box, button, h } from "../ui/dom.js";
import { checkbox, field, labelled, select } from "../ui/fields.js";
import { confirmDialog, dialog, formDialog } from "../ui/forms.js";
import { apiList } from "../ui/lists.js";
import { badge, heading, named, reveal } from "../ui/parts.js";
import { empty, loaded, notice, toast } from "../ui/states.js";

/** @import {View} from "../address.js" @import {Webhook} from "../types.js" */
/** @import {Values} from "../ui/forms.js" @import {Column} from "../ui/table.js" */

const REFRESH_MS = 5_000;
const FORMATS = [
  ["event", "Events, for a program"],
  ["chat", "Chat messages, for Slack or Mattermost"],
];

/** The server keeps nothing of a test. @param {Webhook} webhook @returns {Kept<{at: string, url: string, error: string | null}>} */
const failedTest = ({ id }) => new Kept("failed test", id);

/** @param {Webhook} webhook @param {string[]} more */
const addressOf = ({ id }, ...more) => url(["webhooks", String(id), ...more]);

/** @param {View} view */
export function webhooks(view) {
  const tools = (/** @type {Webhook} */ hook) =>
    box(
      "",
      button("Test", () => test(hook, list.reload), "quiet"),
      button("Edit", () => edit(hook, list.reload), "quiet"),
      button("Rotate", () => rotate(hook), "quiet"),
      button("Delete", () => askToDelete(hook, list.reload), "quiet"),
    );
  /** @type {Column<Webhook>[]} */
  const columns = [
    ["Address", (hook) => named(hook.url, whatItGets(hook)), "wide"],
    ["State", state, "wide"],
    ["", tools, "tools wide"],
  ];
  const whenEmpty = () => empty("No webhooks yet. For Slack or Mattermost, make one with the format “Chat messages”.");
  const list = apiList({ view, columns, key: ({ id }) => id, whenEmpty }, ["webhooks"]);
  view.every(REFRESH_MS, list.reload);
  const add = button("New webhook", () => create(list.reload), "primary");
  return box("stack", heading("Webhooks", "Other systems are told of what happens here.", add), list.element);
}

/** @param {Webhook} webhook */
function whatItGets({ types, format }) {
  const what = types.length ? types.map(typeLabel).join(", ") : "Everything";
  return format === "chat" ? `${what}, as chat messages` : what;
}

/** @param {Webhook} webhook */
function state(webhook) {
  const { state, backlog, skipped, retrying, last_error, last_error_at, last_success_at } = webhook;
  const test = failedTest(webhook).read();
  const hasWorkedSince = test && last_success_at && Date.parse(last_success_at) > Date.parse(test.at);
  if (state === "active" && test?.url === webhook.url && !hasWorkedSince)
    return box("named", badge("Test failed", "bad"), h("p", {}, `${ago(test.at)}: ${test.error}`));
  const marks = {
    active: last_success_at ? badge("Working", "good") : badge("Turned on"),
    failing: badge("Failing", "bad"),
    disabled: badge("Turned off", "warn"),
  };
  const facts = [
    last_success_at ? `Last delivered ${ago(last_success_at).toLowerCase()}` : "Nothing delivered yet",
    backlog > 0 && `${counted(backlog, "event")} waiting`,
    skipped > 0 && `${counted(skipped, "event")} given up`,
  ];
  const hasTrouble = last_error && (state !== "active" || retrying.length > 0);
  const cause = hasTrouble && h("p", {}, `${ago(last_error_at)}: ${last_error}`);
  return box("named", marks[state], cause, h("small", {}, facts.filter(Boolean).join(" · ")));
}

/** @param {Partial<Webhook>} webhook */
function fields({ url = "", format = "event", types = [] }) {
  const boxes = EVENT_TYPES.map(([type, label]) =>
    checkbox(label, { name: "type", value: type, checked: types.includes(type) }),
  );
  const choices = h(
    "fieldset",
    {},
    h("legend", {}, "Tell it of (everything, if none is ticked)"),
    box("choices", ...boxes),
  );
  const formats = select(FORMATS, { name: "format" });
  formats.value = format;
  return [
    field("Address", "url", { type: "url", required: true, value: url, placeholder: "https://…" }),
    labelled("Format", formats),
    choices,
  ];
}

/** @param {Values} values */
const bodyOf = ({ text, all }) => ({ url: text("url"), format: text("format"), types: all("type") });

/** @param {{secret: string}} made */
const showSecret = ({ secret }) =>
  reveal("Copy this secret now", "The signing secret", secret, h("p", {}, "The receiver checks deliveries with it."));

/** @param {() => unknown} onDone */
function create(onDone) {
  /** @type {(values: Values) => Promise<Webhook & {secret: string}>} */
  const submit = (values) => createWithSecret("webhooks", bodyOf(values), { url: values.text("url") });
  // A chat service checks no signature, so there is nothing to copy.
  const onMade = (/** @type {Webhook & {secret: string}} */ made) =>
    made.format === "chat" ? toast("Webhook created.") : showSecret(made);
  formDialog("New webhook", { action: "Create", submit, then: onDone, reveal: onMade }, ...fields({}));
}

/** @param {Webhook} hook @param {() => unknown} then */
function edit(hook, then) {
  // Only what was edited is sent, so that it cannot undo somebody else's change.
  const submit = (/** @type {Values} */ values) => {
    const { url, format, types } = bodyOf(values);
    const disabled = !values.text("on");
    const body = {
      ...(url !== hook.url && { url }),
      ...(format !== hook.format && { format }),
      ...(String([...types].sort()) !== String([...hook.types].sort()) && { types }),
      ...(disabled !== hook.disabled && { disabled }),
    };
    return request("PATCH", addressOf(hook), { body });
  };
  const isOn = checkbox("Turned on. Saving tries at once what has failed", { name: "on", checked: !hook.disabled });
  formDialog("Edit webhook", { action: "Save", submit, done: "Webhook saved.", then }, ...fields(hook), isOn);
}

/** The dialog opens at once, as a receiver may take many seconds. @param {Webhook} hook @param {() => unknown} onResult */
function test(hook, onResult) {
  const run = async () => {
    /** @type {{ok: boolean, status: number | null, error: string | null}} */
    const { ok, status, error } = await post(addressOf(hook, "test"));
    if (ok) failedTest(hook).forget();
    else failedTest(hook).write({ at: now().toISOString(), url: hook.url, error });
    onResult();
    return ok
      ? notice("good", `It took the test, and answered ${status}.`)
      : notice("bad", `The test failed: ${error}`);
  };
  dialog("Test of the webhook", (close) =>
    box("stack", named("", hook.url), loaded(run), box("actions", button("Close", close))),
  );
}

/** @param {Webhook} hook */
function rotate(hook) {
  const ifUnanswered =
    "No answer came, so it may have a new secret that nobody has seen. If so, rotating again ends the receiver's secret at once: have the receiver ready.";
  /** @type {() => Promise<{secret: string}>} */
  const submit = () => post(addressOf(hook, "rotate"));
  const consequence = "It gets a new secret. The present one signs too for a day, or until the next rotation.";
  confirmDialog(
    "Rotate the secret?",
    { action: "Rotate", submit, reveal: showSecret, ifUnanswered },
    named("", hook.url),
    consequence,
  );
}

/** @param {Webhook} hook @param {() => unknown} then */
function askToDelete(hook, then) {
  const options = { action: "Delete", submit: () => remove(addressOf(hook)), done: "Webhook deleted.", then };
  confirmDialog("Delete this webhook?", options, named("", hook.url), "What is waiting for it is not delivered.");
}
