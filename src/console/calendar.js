// Days, as the tenant's time zone counts them.

import { now } from "./api.js";
import { settings } from "./session.js";

export const deviceZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const QUARTER_HOUR_MS = 900_000;

/** @param {Date} time @param {string} timeZone */
export function dayOf(time, timeZone) {
  const parts = new Intl.DateTimeFormat("en", {
    timeZone,
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
  }).formatToParts(time);
  return ["year", "month", "day"]
    .map((type) => parts.find((part) => part.type === type)?.value.padStart(type === "year" ? 4 : 2, "0"))
    .join("-");
}

export const today = (zone = settings.timezone) => dayOf(now(), zone);

/** @param {string} day @param {number} days */
export const plusDays = (day, days) => new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);

/** When the day begins, which is not always at midnight. @param {string} day @param {string} zone */
export function startOf(day, zone) {
  let time = Date.parse(day) - 14 * 4 * QUARTER_HOUR_MS;
  while (dayOf(new Date(time), zone) < day) time += QUARTER_HOUR_MS;
  return new Date(time).toISOString();
}

/** Whether it is a day that these functions can work with. @param {string} text */
export const isDay = (text) => /^[12]\d{3}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
