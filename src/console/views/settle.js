// Settles a discrepancy: with a count, and for goods that are no longer carried by taking them out too.

import { get, hasCode, newId, now, post, url } from "../api.js";
import { h } from "../ui/dom.js";
import { WHOLE_NUMBER, field, labelled, select } from "../ui/fields.js";
import { formDialog } from "../ui/forms.js";
import { toast } from "../ui/states.js";

/** @import {Discrepancy, Page, Shelf} from "../types.js" @import {Values} from "../ui/forms.js" */

/** @param {Discrepancy} discrepancy @param {() => unknown} then */
export async function settlement({ cabinet, cabinet_name, sku, name, balance }, then) {
  /** @type {() => Promise<Page<Shelf>>} */
  const readShelf = () => get(url(["reports", "stock"], { cabinet, sku }));
  /** Only sales may have happened since the row was drawn. Anything else is somebody's newer word on this shelf. */
  const hasBeenHandled = (/** @type {Shelf[]} */ [shelf]) =>
    !shelf || shelf.balance > balance || (balance > 0 && shelf.balance !== balance);
  const news = `Somebody has handled ${name} in ${cabinet_name} meanwhile, so nothing was recorded. Look at it again.`;
  const { items } = await readShelf();
  if (hasBeenHandled(items)) {
    toast(news, true);
    return then;
  }
  const isCarried = items.some(({ carried }) => carried);
  const id = `count-${newId()}`;
  let occurred_at = "";
  const submit = async (/** @type {Values} */ { text }) => {
    const found = Number(text("found"));
    // A second try keeps the time of the first, so whatever has happened since still counts.
    if (!occurred_at) {
      const checkedAt = now().toISOString();
      if (hasBeenHandled((await readShelf()).items)) {
        then();
        throw new Error(news);
      }
      occurred_at = checkedAt;
    }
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
