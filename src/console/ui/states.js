// Loading, empty and error states, and brief confirmations.

import { explain } from "../words.js";
import { box, button, fill, h } from "./dom.js";

/** @import {Child} from "../types.js" */

/** @param {"bad" | "warn" | "good"} tone @param {Child[]} children */
export const notice = (tone, ...children) =>
  h("div", { className: `notice ${tone}`, role: tone === "good" ? "status" : "alert" }, ...children);

/** @param {unknown} error @param {() => unknown} retry */
export const failure = (error, retry) => notice("bad", h("span", {}, explain(error)), button("Try again", retry));

export const loading = () => h("div", { className: "loading", role: "status" }, "Loading…");

/** @param {string} message @param {Child[]} actions */
export const empty = (message, ...actions) => box("empty", h("p", {}, message), ...actions);

/** Stands in for what `draw` makes until it is ready, or has failed. @param {() => Child | Promise<Child>} draw */
export function loaded(draw) {
  const place = box("loaded");
  const attempt = async () => {
    fill(place, loading());
    try {
      fill(place, await draw());
    } catch (error) {
      fill(place, failure(error, attempt));
    }
  };
  attempt();
  return place;
}

/** It hangs outside the body, so that it outlives a redraw. A failure stays until it is dismissed. @param {string} message */
export function toast(message, isFailure = false) {
  const shown = h("div", { className: "toast", role: isFailure ? "alert" : "status" }, message);
  document.querySelector(".toast[role=status]")?.remove();
  if (isFailure) shown.append(button("Dismiss", () => shown.remove()));
  else setTimeout(() => shown.remove(), 4_000);
  document.documentElement.append(shown);
}
