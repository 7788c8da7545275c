// Who is signed in.

/** @import {Me} from "./types.js" */

const STORED_AS = "stockade.key";

/** @type {Me} */
export const me = { id: 0, role: "viewer", name: null, tenant: "", currency: "USD", currency_decimals: 2 };

export const may = {
  administer: () => me.role === "admin",
  record: () => me.role === "admin" || me.role === "staff",
};

export function storedKey() {
  return sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS);
}

/** @param {string} key @param {boolean} outlivesTab */
export function storeKey(key, outlivesTab) {
  (outlivesTab ? localStorage : sessionStorage).setItem(STORED_AS, key);
}

export function forgetKey() {
  sessionStorage.removeItem(STORED_AS);
  localStorage.removeItem(STORED_AS);
}
