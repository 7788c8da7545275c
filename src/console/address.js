// The address says what is on the screen, so that Back, a reload and a bookmark all bring it back.

/** @import {Params} from "./types.js" */

/** Empty values are left out. @param {Params} params */
export function query(params) {
  const pairs = Object.entries(params).flatMap(([name, value]) =>
    [value].flat().flatMap((one) => (one === "" || one === null || one === undefined ? [] : [[name, String(one)]])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** @param {string[]} path @param {Params} params */
export const address = (path, params = {}) => `#/${path.map(encodeURIComponent).join("/")}${query(params)}`;

/** @param {string[]} path @param {Params} params */
export function go(path, params = {}) {
  location.hash = address(path, params);
}

/** Draws the current screen again. */
export const redraw = () => dispatchEvent(new Event("redraw"));

/** One stay on a screen. */
export class View {
  /** @param {AbortSignal} signal for when the user leaves */
  constructor(signal) {
    const [path, search] = location.hash.slice(2).split("?");
    this.signal = signal;
    this.base = `#/${path}`;
    this.params = new URLSearchParams(search);
    const segments = path.split("/").filter(Boolean).map(decoded);
    this.screen = segments[0] ?? "";
    this.path = segments.slice(1);
  }

  /** @param {string} name */
  get(name) {
    return this.params.get(name) ?? "";
  }

  /** Adds no step to the history. @param {string} name @param {string[]} values */
  set(name, ...values) {
    this.params.delete(name);
    values.filter(Boolean).forEach((value) => this.params.append(name, value));
    const search = String(this.params);
    if (!this.signal.aborted) history.replaceState(null, "", this.base + (search && `?${search}`));
  }

  /** Repeats the work, one at a time, while the screen is in sight. @param {number} ms @param {() => Promise<unknown>} work */
  every(ms, work) {
    let isBusy = false;
    const run = () => {
      if (isBusy || document.hidden) return;
      isBusy = true;
      work().finally(() => (isBusy = false));
    };
    if (this.signal.aborted) return;
    const timer = setInterval(run, ms);
    document.addEventListener("visibilitychange", run, { signal: this.signal });
    this.signal.addEventListener("abort", () => clearInterval(timer));
  }
}

/** @param {string} segment */
function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
