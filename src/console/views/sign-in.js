import { storeKey } from "../session.js";
import { box, h } from "../ui/dom.js";
import { checkbox, field, form } from "../ui/forms.js";
import { notice } from "../ui/states.js";

/** @import {Values} from "../ui/forms.js" */

export const brand = () => box("brand", h("img", { src: "console/icon.svg", alt: "" }), "Stockade");

/** @param {string} reason why the last key did not do @param {() => Promise<unknown>} tryKey */
export function signIn(reason, tryKey) {
  const submit = async (/** @type {Values} */ value) => {
    if (!/^[!-~]+$/.test(value("key"))) throw new Error("This is not a Stockade key. A key begins with stk_.");
    storeKey(value("key"), Boolean(value("stay")));
    await tryKey();
  };
  const fields = [
    field("API key", "key", {
      type: "password",
      required: true,
      placeholder: "stk_…",
      autocomplete: "current-password",
    }),
    checkbox("Stay signed in on this device", { name: "stay" }),
  ];
  const help = h("p", {}, "No key? Ask an admin, or run ", h("code", {}, "stockade tenant create NAME"), ".");
  const card = box(
    "card",
    brand(),
    reason && notice("bad", reason),
    form({ action: "Sign in", submit }, ...fields),
    help,
  );
  return h("main", { className: "sign-in" }, card);
}
