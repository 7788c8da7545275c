// Builds elements. A string only ever becomes a text node, so users' text stays text.

/** @import {Child} from "../types.js" */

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

/** @param {string[]} path */
export const address = (path) => `#/${path.map(encodeURIComponent).join("/")}`;

/** @param {string[]} path @param {Child} label */
export const link = (path, label, isCurrent = false) =>
  h("a", { href: address(path), ariaCurrent: isCurrent ? "page" : null }, label);

/** Draws the current view again. */
export const redraw = () => dispatchEvent(new Event("redraw"));
