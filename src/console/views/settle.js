// Settles a discrepancy: with a count, and for goods that are no longer carried by taking them out too.

import { get, hasCode, newId, now, post, url } from "../api.js";
import { h } from "../ui/dom.js";
import { WHOLE_NUMBER, field, labelled, select } from "../ui/fields.js";
import { formDialog } from "../ui/forms.js";

/** @import {Discrepancy, Page, Shelf} from "../types.js" @import {Values} from "../ui/forms.js" */

/** @param {Discrepancy} discrepancy @param {() => unknown} then */
export async function settlement({ cabinet, cabinet_name, sku, name }, then) {
  /** @type {Page<Shelf>} */
  const { items } = await get(url(["reports", "stock"], { cabinet, sku }));
  const isCarried = items.some(({ carried }) => carried);
  const id = `count-${newId()}`;
  let occurred_at = "";
  const submit = async (/** @type {Values} */ { text }) => {
    const found = Number(text("found"));
    occurred_at ||= now().toISOString();
    const lines = [{ sku, occurred_at, found, ...(!isCarried && { [text("fate")]: found }) }];
    await post(url(["cabinets", cabinet, "visits"]), { id, lines }).catch((error) => {
      if (!hasCode(error, "id_reused")) throw error;
      throw new Error(
        "Your first try was recorded, with what you had typed then. To change that, void it in the ledger.",
      );
    });
  };
  const doubts = async (/** @type {Values} */ { text }) =>
    items
      .filter(({ carried, capacity }) => carried && Number(text("found")) > capacity)
      .map(({ capacity }) => `${name}: that makes ${text("found")}, and there is room for ${capacity}.`);
  const question = h(
    "p",
    {},
    `How many are really in ${cabinet_name}?`,
    !isCarried && " It no longer carries them, so take them all out.",
  );
  const fate =
    !isCarried &&
    labelled(
      "They are",
      select(
        [
          ["removed", "Taken back to the depot"],
          ["waste", "Thrown away"],
        ],
        { name: "fate" },
      ),
    );
  const options = { action: isCarried ? "Record count" : "Record removal", doubts, submit, done: "Settled.", then };
  return () =>
    formDialog(
      `Settle ${name}`,
      options,
      question,
      field("Units found", "found", { ...WHOLE_NUMBER, required: true }),
      fate,
    );
}
