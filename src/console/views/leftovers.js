// Goods that a cabinet holds and no longer carries: they are left from an earlier assortment.

import { may } from "../session.js";
import { heldBy } from "../shelves.js";
import { box, fill, h, link } from "../ui/dom.js";
import { notice } from "../ui/states.js";

/** @import {Shelf} from "../types.js" */

/** @param {Shelf[]} shelves */
export const unitsByName = (shelves) => shelves.map(({ name, balance }) => `${balance} of ${name}`).join(", ");

/** @param {string} code */
export function leftovers(code) {
  const place = box("trouble");
  const draw = (/** @type {Shelf[]} */ items) => {
    const left = items.filter(({ carried, balance }) => !carried && balance > 0);
    const text = h("span", {}, `The books say that it still holds goods that it does not carry: ${unitsByName(left)}.`);
    if (left.length)
      fill(place, notice("warn", text, may.visit() && link(["cabinets", code, "restock"], "Take them out")));
  };
  heldBy({ cabinet: code }).then(draw, () => {});
  return place;
}
