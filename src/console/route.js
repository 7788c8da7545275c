// A driver's route, and what has been ticked off on it.

import { now } from "./api.js";
import { deviceZone, today } from "./calendar.js";
import { me } from "./session.js";
import { Kept } from "./storage.js";

/** The same route tomorrow starts afresh. */
const TICK_LIFE_MS = 16 * 3_600_000;

/** @returns {Kept<{codes: string[], by: string}>} */
export const keptRoute = () => new Kept("route", me.id);

/** The one that this person last had open. A day to pull by that has passed is dropped. */
export function lastRoute() {
  const { codes = [], by = "" } = keptRoute().read() ?? {};
  return { codes, by: by >= today(deviceZone) ? by : "" };
}

/** When each thing was ticked. @returns {Kept<Record<string, number>>} */
export const keptTicks = () => new Kept("ticks", me.id);

export function ticks() {
  const all = Object.entries(keptTicks().read() ?? {});
  return Object.fromEntries(all.filter(([, at]) => now().getTime() - at < TICK_LIFE_MS));
}

/** @param {string} name @param {boolean} isTicked */
export function tick(name, isTicked) {
  const all = ticks();
  if (isTicked) all[name] = now().getTime();
  else delete all[name];
  keptTicks().write(all);
}

/** @param {string} code */
export const stopTick = (code) => `stop\n${code}`;
