// Small pieces that several views share.

import { request, url } from "../api.js";
import { box, h, link } from "./dom.js";
import { workButton } from "./forms.js";

/** @import {Child} from "../types.js" @import {Params} from "../api.js" */

/** @param {Child} title @param {Child} subtitle @param {Child[]} actions */
export const heading = (title, subtitle, ...actions) =>
  box("heading", box("", h("h1", {}, title), h("p", {}, subtitle)), box("actions", ...actions));

/** @param {string[]} base @param {string} current @param {{name: string, label: string}[]} choices */
export const tabs = (base, current, choices) =>
  h("nav", { className: "tabs" }, ...choices.map(({ name, label }) => link([...base, name], label, name === current)));

/** @param {string} label @param {"bad" | "warn" | "good" | ""} tone */
export const badge = (label, tone = "") => h("span", { className: `badge ${tone}` }, label);

/** A name with its identifier under it. @param {Child} name @param {Child} detail */
export const named = (name, detail) => box("named", name, h("small", {}, detail));

/** @param {string} code @param {string} name */
export const cabinetLink = (code, name) => named(link(["cabinets", code], name), code);

/** @param {number} quantity @param {number} capacity @param {boolean} isLow */
export function fillBar(quantity, capacity, isLow) {
  const level = box("");
  level.style.width = `${capacity ? Math.min(100, (100 * quantity) / capacity) : 0}%`;
  const tone = capacity && !quantity ? "bad" : isLow ? "warn" : "good";
  return h("div", { className: `bar ${tone}`, role: "img", ariaLabel: `${quantity} of ${capacity}` }, level);
}

/** A link cannot carry the key, so the file is fetched and then saved. @param {string} name @param {() => Params} params */
export function exportButton(name, params = () => ({}), label = "Export") {
  return workButton(label, async () => {
    const signal = AbortSignal.timeout(600_000);
    const response = await request("GET", url(["exports", `${name}.csv`], params()), { signal });
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: `${name}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
