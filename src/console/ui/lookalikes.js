// A new code that only looks like a stored one is refused, unless the user says that it is meant.

import { ApiError } from "../api.js";
import { checkbox } from "./fields.js";

/** @import {Params} from "../types.js" @import {Values} from "./forms.js" */

/** A form's checkbox for that. It stays hidden until there has been such a refusal. */
export function lookalikeChoice() {
  const element = checkbox("Allow codes that look like stored ones", { name: "lookalikes" });
  element.hidden = true;
  /** @template T @param {Values} values @param {(params: Params) => Promise<T>} write */
  async function send(values, write) {
    try {
      return await write(values.text("lookalikes") ? { allow_lookalikes: true } : {});
    } catch (error) {
      if (error instanceof ApiError && error.message.includes("allow_lookalikes")) element.hidden = false;
      throw error;
    }
  }
  return { element, send };
}
