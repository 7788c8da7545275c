// What cabinets hold, for a route or a visit. The device keeps a copy, for where there is no signal.

import { getUpTo, isOutage, now } from "./api.js";
import { inShelfOrder } from "./format.js";
import { copyOf } from "./storage.js";

/** @import {Params, Shelf, Visit} from "./types.js" @import {Options} from "./api.js" @import {Kept} from "./storage.js" */
/** @typedef {{code: string, name: string, items: Shelf[], at: string, isCopy?: boolean}} Shelves */

/** A weak signal is no better than none, if there is a copy to work from. */
const PATIENCE_WITH_A_COPY_MS = 4_000;
const MOST_ITEMS = 100_000;

/** As it is now, with no copy. @param {Params} scope @param {Options} options @returns {Promise<Shelf[]>} */
export const heldBy = async (scope, options = {}) =>
  (await getUpTo(["reports", "stock"], scope, MOST_ITEMS, options))[0];

/** @param {string} code @returns {Kept<Shelves>} */
export const keptShelves = (code) => copyOf(`shelves ${code}`);

/** @param {string[]} codes @param {string} by the last good day of what is to be pulled @returns {Promise<Shelves[]>} */
export async function shelvesOf(codes, by = "") {
  const kept = codes.map(keptShelves);
  const copies = kept.flatMap((copy) => copy.read() ?? []);
  const hasCopies = copies.length === codes.length;
  try {
    const options = hasCopies ? { patienceMs: PATIENCE_WITH_A_COPY_MS } : {};
    const all = await heldBy({ cabinet: codes, by }, options);
    return codes.map((code, place) => {
      const items = inShelfOrder(all.filter((item) => item.cabinet === code));
      const shelves = { code, name: items[0]?.cabinet_name ?? code, items, at: now().toISOString() };
      kept[place].write(shelves);
      return shelves;
    });
  } catch (error) {
    if (!hasCopies || !isOutage(error)) throw error;
    return copies.map((copy) => ({ ...copy, isCopy: true }));
  }
}

/** So that, with no signal, the same work is not offered again. @param {string} code @param {Visit} visit */
export function noteVisit(code, visit) {
  const shelves = keptShelves(code).read();
  if (!shelves) return;
  for (const { sku, found, waste = 0, removed = 0, added = 0 } of visit.lines) {
    const shelf = shelves.items.find((shelf) => shelf.sku === sku);
    if (!shelf) continue;
    shelf.balance = (found ?? shelf.balance) - waste - removed + added;
    shelf.pull = Math.max(0, shelf.pull - waste - removed);
    shelf.pick = Math.max(0, shelf.fill_to - Math.max(0, shelf.balance) + shelf.pull);
  }
  keptShelves(code).write(shelves);
}

/** @param {Shelf[]} items */
export const unitsIn = (items) => items.reduce((sum, item) => sum + Math.max(0, item.balance), 0);
