import { isOutage } from "../api.js";
import { box, h } from "../ui/dom.js";
import { FieldError, checkbox, field } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { notice } from "../ui/states.js";
import { brand } from "./frame.js";

/** @import {Values} from "../ui/forms.js" */

/**
 * @param {string} reason why the last key did not do @param {string} untried a key that could not be checked
 * @param {(key: string, outlivesTab: boolean) => Promise<unknown>} tryKey
 */
export function signIn(reason, untried, tryKey) {
  const submit = async (/** @type {Values} */ { text, input }) => {
    // An installed app cannot be opened by a link, so that may be pasted.
    const [, linked] = /^https?:.*(#key=\S+)$/.exec(text("key")) ?? [];
    if (linked) return location.replace(linked);
    const [key] = /^[!-~]+$/.exec(text("key")) ?? [];
    if (!key) throw new FieldError(input("key"), "this is not a Stockade key. A key begins with stk_.");
    await tryKey(key, Boolean(text("stay"))).catch((error) => {
      throw isOutage(error)
        ? error
        : new Error(error.status === 401 ? "This key is not known, or no longer works." : error.message);
    });
  };
  const key = field("API key", "key", {
    type: "password",
    required: true,
    value: untried,
    placeholder: "stk_…",
    autocomplete: "current-password",
  });
  const stay = checkbox("Stay signed in on this device", { name: "stay" });
  const ifUnanswered = "Stockade cannot be reached. Check the connection, and try again.";
  const command = h("code", {}, "stockade key create --tenant NAME --role admin");
  const advice = h("p", {}, "No key? Ask an admin. If no admin has one, run ", command, " on the server.");
  const card = box(
    "card",
    h("h1", {}, brand()),
    reason && notice("bad", reason),
    form({ action: "Sign in", submit, ifUnanswered }, key, stay),
    advice,
  );
  return h("main", { className: "sign-in" }, card);
}
