// Forms and dialogs. All writes go through these, which show that they are under way and what came of them.

import { hasCode, isOutage } from "../api.js";
import { currentKey } from "../session.js";
import { blamed, explain } from "../words.js";
import { box, button, fill, h } from "./dom.js";
import { FieldError } from "./fields.js";
import { notice, toast } from "./states.js";

/** @import {Child} from "../types.js" */
/** @typedef {{text: (name: string) => string, input: (name: string) => HTMLInputElement, all: (name: string) => string[]}} Values */
/**
 * @template T
 * @typedef {object} FormOptions
 * @property {string} action
 * @property {(values: Values) => Promise<T>} submit
 * @property {(values: Values) => Promise<string[]>} [doubts] If there are any, the user is asked before anything is sent.
 * @property {string} [done] What to say when it has worked, wherever the user is by then.
 * @property {(result: T) => unknown} [then] Called only if the user has not left meanwhile.
 * @property {(result: T) => unknown} [reveal] Called wherever the user is by then, for what cannot be had again.
 * @property {() => unknown} [reload] Offered when someone else has edited first.
 * @property {(field: string, index: number | null) => HTMLElement | undefined} [fieldOf] By default, that of the name.
 * @property {string} [ifUnanswered]
 * @property {string} [tone]
 * @property {Child} [beside]
 */

const UNANSWERED = "No answer came, so this may or may not have been done. It is safe to try again.";

/** @template T @param {FormOptions<T>} options @param {Child[]} children */
export function form(options, ...children) {
  const { action, tone = "primary", submit, done, then, beside } = options;
  const complaint = box("complaint");
  const send = h("button", { className: tone }, action);
  const progress = h("span", { className: "working", role: "status" });
  const element = h("form", {}, ...children, box("actions", complaint, progress, beside, send));
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    fill(complaint);
    element.querySelectorAll("[aria-invalid]").forEach((field) => (field.ariaInvalid = null));
    element.ariaBusy = "true";
    fill(progress, "Working…");
    const [key, values] = [currentKey(), valuesOf(element)];
    /** @returns {Promise<{doubts: string[]} | {result: T}>} */
    const attempt = async () => {
      const doubts = (await options.doubts?.(values)) ?? [];
      return doubts.length ? { doubts } : { result: await submit(values) };
    };
    const outcome = await attempt().catch((error) => ({ error }));
    element.ariaBusy = null;
    fill(progress);
    // Whoever has signed in since must not be shown it.
    if (key !== currentKey() && !element.isConnected) return;
    if ("doubts" in outcome) {
      const questions = outcome.doubts.map((doubt) => h("p", {}, doubt));
      if (element.isConnected)
        formDialog(
          "Is this right?",
          { ...options, action: `Yes, ${action.toLowerCase()}`, doubts: undefined, submit: () => submit(values) },
          ...questions,
        );
    } else if ("result" in outcome) {
      if (done) toast(done);
      if (element.isConnected) then?.(outcome.result);
      options.reveal?.(outcome.result);
    } else if (element.isConnected) fill(complaint, complaintOf(outcome.error, element, options));
    else toast(`“${action}” did not finish. ${explain(outcome.error)}`, true);
  };
  // What is typed or pressed meanwhile would seem to be part of what is being sent.
  const holdStill = (/** @type {Event} */ event) => {
    if (!element.ariaBusy) return;
    event.preventDefault();
    event.stopPropagation();
  };
  ["click", "beforeinput"].forEach((type) => element.addEventListener(type, holdStill, true));
  return element;
}

/** @param {HTMLFormElement} element @returns {Values} */
function valuesOf(element) {
  const data = new FormData(element);
  return {
    text: (name) => String(data.get(name) ?? "").trim(),
    all: (name) => data.getAll(name).map(String),
    input: (name) => /** @type {HTMLInputElement} */ (element.elements.namedItem(name)),
  };
}

/** @template T @param {unknown} error @param {HTMLFormElement} element @param {FormOptions<T>} options */
function complaintOf(error, element, { fieldOf, reload, ifUnanswered = UNANSWERED }) {
  if (isOutage(error)) return notice("warn", ifUnanswered);
  const identifier = element.elements.namedItem("sku") ? "sku" : "code";
  const taken = { field: identifier, index: null, cause: "this is in use already." };
  const about = hasCode(error, "already_exists") ? taken : blamed(error);
  const named = about && (fieldOf?.(about.field, about.index) ?? element.elements.namedItem(about.field));
  const cause = about && named instanceof HTMLElement ? new FieldError(named, about.cause) : error;
  if (cause instanceof FieldError) {
    cause.field.ariaInvalid = "true";
    cause.field.focus();
  }
  const offer = reload && hasCode(error, "precondition_failed") && button("Load their version", reload);
  return notice("bad", h("span", {}, explain(cause)), offer);
}

/** It cannot be closed while a form in it is being sent. @param {string} title @param {(close: () => void) => Child} content */
export function dialog(title, content) {
  const element = h("dialog", { ariaLabel: title });
  const isBusy = () => Boolean(element.querySelector("form[aria-busy]"));
  element.addEventListener("cancel", (event) => isBusy() && event.preventDefault());
  // Browsers let a second Escape through.
  element.onclose = () => (isBusy() && element.isConnected ? element.showModal() : element.remove());
  fill(
    element,
    h("h2", {}, title),
    content(() => element.close()),
  );
  document.body.append(element);
  element.showModal();
  return element;
}

/** Closes once `submit` has succeeded. @template T @param {string} title @param {FormOptions<T>} options @param {Child[]} children */
export function formDialog(title, options, ...children) {
  return dialog(title, (close) => {
    /** @type {(result: T) => void} */
    const then = (result) => {
      close();
      options.then?.(result);
    };
    const reload = () => {
      close();
      options.reload?.();
    };
    return form({ ...options, then, reload, beside: button("Cancel", close) }, ...children);
  });
}

/** For what cannot be undone. @template T @param {string} question @param {FormOptions<T>} options @param {Child[]} consequences */
export function confirmDialog(question, options, ...consequences) {
  const paragraphs = consequences.map((one) => (typeof one === "string" ? h("p", {}, one) : one));
  formDialog(question, { tone: "danger", ...options }, ...paragraphs);
}

/**
 * A button for work that has no form to complain in. It may return what to show next, unless the user has left.
 * @param {string} label @param {() => Promise<(() => unknown) | void>} work
 */
export function workButton(label, work, className = "") {
  const run = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    const next = await work().catch((error) => toast(explain(error), true));
    element.ariaBusy = null;
    if (element.isConnected) next?.();
  };
  const element = button(label, run, className);
  return element;
}
