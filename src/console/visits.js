// Restock visits that this device keeps: as they are being typed, and then until the server has confirmed them.

import { me } from "./session.js";

/** @typedef {{id: string, kind: string, occurred_at: string, lines: {sku: string, quantity: number}[]}} Sent */
/** @typedef {Record<string, string[]>} Draft What has been typed, by SKU. */

/** @param {string} what @param {string} code */
const storedAs = (what, code) => `stockade.${what}\n${me.tenant}\n${code}`;

/** @param {string} code @returns {Draft} */
export const draftOf = (code) => JSON.parse(sessionStorage.getItem(storedAs("draft", code)) ?? "{}");

/** @param {string} code @param {Draft} draft */
export const keepDraft = (code, draft) => sessionStorage.setItem(storedAs("draft", code), JSON.stringify(draft));

/** @param {string} code @returns {Sent[] | null} */
export const unsentOf = (code) => JSON.parse(localStorage.getItem(storedAs("visit", code)) ?? "null");

/** @param {string} code @param {Sent[]} movements */
export function keepUnsent(code, movements) {
  localStorage.setItem(storedAs("visit", code), JSON.stringify(movements));
  sessionStorage.removeItem(storedAs("draft", code));
}

/** @param {string} code */
export const forgetUnsent = (code) => localStorage.removeItem(storedAs("visit", code));

export function cabinetsWithUnsent() {
  const prefix = storedAs("visit", "");
  return Object.keys(localStorage).flatMap((name) => (name.startsWith(prefix) ? [name.slice(prefix.length)] : []));
}
