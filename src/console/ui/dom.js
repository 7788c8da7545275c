// Builds elements. A string only ever becomes a text node, so users' text stays text.

import { address } from "../address.js";

/** @import {Child, Params} from "../types.js" */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  Object.assign(element, properties);
  return element;
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  const shown = children.filter((child) => child !== null && child !== undefined && child !== false);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
}

/** @param {string} className @param {Child[]} children */
export const box = (className, ...children) => h("div", { className }, ...children);

/** @param {string} label @param {() => unknown} onclick */
export const button = (label, onclick, className = "") => h("button", { type: "button", className, onclick }, label);

/** @param {string[]} path @param {Child} label @param {Params} params */
export const link = (path, label, params = {}) => h("a", { href: address(path, params) }, label);

/** A link to one of several places, which says if it is the one shown. @param {string[]} path @param {Child} label @param {boolean} isCurrent */
export const place = (path, label, isCurrent) =>
  Object.assign(link(path, label), { ariaCurrent: isCurrent ? "page" : null });

/** For a screen reader alone. @param {string} text */
export const unseen = (text) => h("span", { className: "unseen" }, text);

/** @param {Child[]} children */
export const help = (...children) => h("p", { className: "help" }, ...children);

/** @param {Child} title @param {Child[]} children */
export const section = (title, ...children) => h("section", { className: "stack" }, h("h2", {}, title), ...children);
