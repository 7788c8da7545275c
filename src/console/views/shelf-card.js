// One product's fields in a visit.

import { QUANTITIES, settled, typedInto } from "../draft.js";
import { ago } from "../format.js";
import { box, button, fill, h } from "../ui/dom.js";
import { labelled, wholeNumber } from "../ui/fields.js";
import { workButton } from "../ui/forms.js";
import { badge, named } from "../ui/parts.js";
import { notice } from "../ui/states.js";
import { labelOf } from "../words.js";

/** @import {Field, Typed} from "../draft.js" @import {Shelf} from "../types.js" */

/** @param {Shelf} shelf @param {(edit: (line: Typed) => Typed) => void} change @param {() => Promise<void>} fillUp */
export function shelfCard(shelf, change, fillUp) {
  /** @param {Field} field @returns {Partial<HTMLInputElement>} */
  const typing = (field) => ({
    ariaLabel: `${labelOf(field)}: ${shelf.name}`,
    enterKeyHint: "next",
    oninput: () => change((line) => typedInto(line, shelf, field, inputs[field].value)),
  });
  const inputs = /** @type {Record<Field, HTMLInputElement>} */ (
    Object.fromEntries([
      ...QUANTITIES.map((field) => [field, wholeNumber("", { ...typing(field), placeholder: "0" })]),
      ["expires_on", h("input", { ...typing("expires_on"), type: "date", min: "2000-01-01", max: "2999-12-31" })],
    ])
  );
  const title = box("title");
  const date = labelled("Last good day of what is added, if it is not the usual", inputs.expires_on);
  const action = shelf.carried ? "Fill" : "Take out";
  const fillButton = Object.assign(workButton(action, fillUp), { ariaLabel: `${action}: ${shelf.name}` });
  const fields = box("inputs", ...QUANTITIES.map((field) => labelled(labelOf(field), inputs[field])), fillButton);
  const settle = (/** @type {boolean} */ isNewCount) => () => {
    change((line) => settled(line, isNewCount));
    inputs.found.focus();
  };
  const question = notice(
    "warn",
    h("span", {}, "This shelf was handled a while ago. Is that what you find now, or what you found then?"),
    button("Now", settle(true)),
    button("Then", settle(false)),
  );

  /** @param {Typed} line */
  const show = (line) => {
    const { name, slots, balance, capacity, fill_to, carried, pull } = shelf;
    const books = carried ? `${balance} of ${capacity} on the books` : `${balance} on the books`;
    const counted =
      line.found &&
      line.foundAt &&
      (line.isFromBooks ? "Found is from the books: check it" : `counted ${ago(line.foundAt).toLowerCase()}`);
    const facts = [slots.join(" "), books, carried && fill_to < capacity && `fill to ${fill_to}`, counted];
    fill(
      title,
      named(name, facts.filter(Boolean).join(" · ")),
      !carried && badge("No longer carried", "warn"),
      pull > 0 && badge(`Pull ${pull}`, "bad"),
    );
    inputs.found.placeholder = String(Math.max(0, balance));
    inputs.found.classList.toggle("suggested", Boolean(line.isFromBooks));
    question.hidden = !(line.found && line.retypedAt);
    date.hidden = !Number(line.added);
    for (const [field, input] of Object.entries(inputs)) {
      const value = line[/** @type {Field} */ (field)] ?? "";
      if (input.value !== value) input.value = value;
    }
  };
  return { element: h("li", { className: "card" }, title, fields, question, date), inputs, show };
}
