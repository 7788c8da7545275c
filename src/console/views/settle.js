// Settles a discrepancy by counting one product, which the cabinet may no longer carry.

import { newId, post, url } from "../api.js";
import { h } from "../ui/dom.js";
import { formDialog, labelled, wholeNumber } from "../ui/forms.js";
import { toast } from "../ui/states.js";

/** @import {Place} from "../types.js" */

/** @param {Place} place @param {() => unknown} onDone */
export function settle({ cabinet, cabinet_name, sku, name }, onDone) {
  const [id, found] = [`count-${newId()}`, wholeNumber("Units found", { required: true })];
  const submit = async () => {
    const lines = [{ sku, quantity: Number(found.value) }];
    await post(url(["cabinets", cabinet, "movements"]), { id, kind: "count", lines });
    toast("Count recorded.");
    onDone();
  };
  const question = h("p", {}, `How many are really in ${cabinet_name}?`);
  formDialog(`Count ${name}`, { action: "Record count", submit }, question, labelled("Units found", found));
}
