// A driver's route, and what has been ticked off on it.

import { now } from "./api.js";
import { dayOf, deviceZone, today } from "./calendar.js";
import { me } from "./session.js";
import { Kept } from "./storage.js";

/** Each day starts afresh, but a tick lasts this long even past midnight, for a night's round. */
const SHORTEST_TICK_LIFE_MS = 3 * 3_600_000;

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
  const holds = (/** @type {number} */ at) =>
    dayOf(new Date(at), deviceZone) === today(deviceZone) || now().getTime() - at < SHORTEST_TICK_LIFE_MS;
  return Object.fromEntries(all.filter(([, at]) => holds(at)));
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
