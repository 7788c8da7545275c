// What this device keeps for a tenant: drafts, unsent visits, ticks, and copies for when there is no signal.

import { me } from "./session.js";

/** Copies can be had again, and so make room for the rest. */
const COPY = "copy";

/** @param {string} kind */
const prefixOf = (kind) => `stockade.${kind}\n${me.tenant}\n`;

/** One value, which all tabs share. @template T */
export class Kept {
  /** @param {string} kind @param {(string | number)[]} names */
  constructor(kind, ...names) {
    this.names = names.map(String);
    this.storedAs = prefixOf(kind) + names.join("\n");
  }

  /** @template T @param {string} kind @returns {Kept<T>[]} */
  static all(kind) {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(prefixOf(kind)));
    return names.sort().map((name) => new Kept(kind, ...name.slice(prefixOf(kind).length).split("\n")));
  }

  /** @returns {T | null} */
  read() {
    return JSON.parse(localStorage.getItem(this.storedAs) ?? "null");
  }

  /** @param {T} value */
  write(value) {
    try {
      localStorage.setItem(this.storedAs, JSON.stringify(value));
    } catch {
      forgetCopies();
      localStorage.setItem(this.storedAs, JSON.stringify(value));
    }
  }

  forget() {
    localStorage.removeItem(this.storedAs);
  }

  /** @param {AbortSignal} signal @param {() => unknown} onChange called when another tab has changed it */
  watch(signal, onChange) {
    addEventListener("storage", (event) => event.key === this.storedAs && onChange(), { signal });
  }
}

/** @template T @param {string} name @returns {Kept<T>} */
export const copyOf = (name) => new Kept(COPY, name);

export function forgetCopies() {
  Kept.all(COPY).forEach((copy) => copy.forget());
}

/** A browser that is short of space may otherwise clear all that a site has stored. Plain HTTP cannot ask. */
export function askToKeepStorage() {
  navigator.storage?.persist().catch(() => {});
}
