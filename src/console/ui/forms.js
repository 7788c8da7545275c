// Fields, forms and dialogs.

import { ApiError } from "../api.js";
import { box, button, fill, h } from "./dom.js";
import { explain, notice, toast } from "./states.js";

/** @import {Child} from "../types.js" */
/** @typedef {(name: string) => string} Values A field's trimmed value. */

/** @param {string} label @param {HTMLElement} control */
export const labelled = (label, control) => h("label", { className: "field" }, h("span", {}, label), control);

/** @param {string} label @param {string} name @param {Partial<HTMLInputElement>} properties */
export const field = (label, name, properties = {}) =>
  labelled(label, h("input", { name, autocomplete: "off", ...properties }));

/** @param {string} ariaLabel @param {Partial<HTMLInputElement>} properties */
export const wholeNumber = (ariaLabel, properties = {}) =>
  h("input", { type: "number", inputMode: "numeric", min: "0", max: "1000000", ariaLabel, ...properties });

/** @param {string[][]} choices each a value and its label @param {Partial<HTMLSelectElement>} properties */
export const select = (choices, properties = {}) =>
  h("select", properties, ...choices.map(([value, label]) => h("option", { value }, label)));

/** @param {Child} label @param {Partial<HTMLInputElement>} properties */
export const checkbox = (label, properties) =>
  h("label", { className: "check" }, h("input", { type: "checkbox", ...properties }), label);

/** Calls back once typing pauses. @param {string} placeholder @param {() => void} onPause */
export function searchBox(placeholder, onPause) {
  let timer = 0;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(onPause, 200);
  };
  return h("input", { type: "search", placeholder, ariaLabel: placeholder, oninput });
}

/**
 * A form that cannot be sent again while it is being sent, and that shows what went wrong.
 * @param {{action: string, tone?: string, submit: (values: Values) => Promise<unknown>, beside?: Child,
 *   reload?: () => unknown}} options `reload` is offered when someone else has edited first.
 * @param {Child[]} children
 */
export function form({ action, tone = "primary", submit, beside, reload }, ...children) {
  const [complaint, send] = [box("complaint"), h("button", { className: tone }, action)];
  const element = h("form", {}, ...children, complaint, box("actions", beside, send));
  element.onsubmit = async (event) => {
    event.preventDefault();
    const data = new FormData(element);
    send.disabled = true;
    fill(complaint);
    try {
      await submit((name) => String(data.get(name) ?? "").trim());
    } catch (error) {
      const offer = reload && error instanceof ApiError && error.status === 412 && button("Load their version", reload);
      fill(complaint, notice("bad", h("span", {}, explain(error)), offer));
      complaint.scrollIntoView({ block: "nearest" });
    }
    send.disabled = false;
  };
  return element;
}

/** @param {string} title @param {(close: () => void) => Child} content */
export function dialog(title, content) {
  const element = h("dialog", { ariaLabel: title, onclose: () => element.remove() });
  fill(
    element,
    h("h2", {}, title),
    content(() => element.close()),
  );
  document.body.append(element);
  element.showModal();
}

/**
 * Closes once `submit` has succeeded.
 * @param {string} title @param {Parameters<typeof form>[0]} options @param {Child[]} children
 */
export function formDialog(title, options, ...children) {
  dialog(title, (close) => {
    const submit = (/** @type {Values} */ values) => options.submit(values).then(close);
    const reload = () => {
      close();
      options.reload?.();
    };
    return form({ ...options, submit, reload, beside: button("Cancel", close) }, ...children);
  });
}

/** @param {string} question @param {string} consequence @param {string} action @param {() => Promise<unknown>} submit */
export function confirmDialog(question, consequence, action, submit) {
  formDialog(question, { action, tone: "danger", submit }, h("p", {}, consequence));
}

/** A button for work that has no form to complain in. @param {string} label @param {() => Promise<unknown>} work */
export function workButton(label, work, className = "") {
  const element = button(
    label,
    async () => {
      if (element.ariaBusy) return;
      element.ariaBusy = "true";
      await work().catch((error) => toast(explain(error)));
      element.ariaBusy = null;
    },
    className,
  );
  return element;
}
