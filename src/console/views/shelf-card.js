// One product's fields in a visit.

import { now } from "../api.js";
import { ago, figuresOf } from "../format.js";
import { box, button, fill, h } from "../ui/dom.js";
import { labelled, wholeNumber } from "../ui/fields.js";
import { badge, movedBadge, named } from "../ui/parts.js";
import { notice } from "../ui/states.js";
import { QUANTITIES, settled, typedInto } from "../visit.js";
import { labelOf } from "../words.js";

/** @import {Field, Line, Meaning} from "../visit.js" @import {Shelf} from "../types.js" */

/** @param {Shelf} product @param {(edit: (line: Line, shelf: Shelf) => Line) => void} change @param {() => void} fillUp */
export function shelfCard({ name }, change, fillUp) {
  /** @param {Field} field @returns {Partial<HTMLInputElement>} */
  const typing = (field) => ({
    ariaLabel: `${labelOf(field)}: ${name}`,
    enterKeyHint: "next",
    oninput: () => change((line, shelf) => typedInto(line, shelf, field, inputs[field].value, now().toISOString())),
  });
  const inputs = /** @type {Record<Field, HTMLInputElement>} */ (
    Object.fromEntries([
      ...QUANTITIES.map((field) => [field, wholeNumber("", { ...typing(field), placeholder: "0" })]),
      ["expires_on", h("input", { ...typing("expires_on"), type: "date", min: "2000-01-01", max: "2999-12-31" })],
    ])
  );
  const title = box("title");
  const date = labelled("Last good day of what is added, if it is not the usual", inputs.expires_on);
  const fillButton = button("", fillUp);
  const fields = box("inputs", ...QUANTITIES.map((field) => labelled(labelOf(field), inputs[field])), fillButton);
  const settle = (/** @type {Meaning} */ meaning) => () => {
    change((line, shelf) => settled(line, shelf, meaning));
    inputs.found.focus();
  };
  const question = notice(
    "warn",
    h("span", {}, "Work on this shelf was entered earlier. Is that what you find now, or what you found then?"),
    button("Now", settle("after the work")),
    button("Then", settle("before the work")),
    button("I have not filled it yet", settle("work not begun")),
  );

  /** @param {Line} line @param {Shelf} shelf */
  const show = (line, shelf) => {
    const { slots, balance, capacity, fill_to, carried, pull } = shelf;
    const facts = [
      slots.join(" "),
      carried ? `${balance} of ${capacity} on the books` : `${balance} on the books`,
      carried && fill_to < capacity && `fill to ${fill_to}`,
      line.earlier && `earlier ${figuresOf(line.earlier.flat())}`,
      line.found && line.foundAt && !line.recount && `counted ${ago(line.foundAt).toLowerCase()}`,
    ];
    fill(
      title,
      named(name, facts.filter(Boolean).join(" · ")),
      movedBadge(shelf),
      !carried && badge("No longer carried", "warn"),
      pull > 0 && badge(`Pull ${pull}`, "bad"),
    );
    const action = carried ? "Fill" : "Take out";
    if (fillButton.textContent !== action)
      Object.assign(fillButton, { textContent: action, ariaLabel: `${action}: ${name}` });
    inputs.found.placeholder = String(Math.max(0, balance));
    question.hidden = !line.recount;
    date.hidden = !Number(line.added);
    for (const [field, input] of Object.entries(inputs)) {
      const value = line[/** @type {Field} */ (field)] ?? "";
      if (input.value !== value) input.value = value;
    }
  };
  return { element: h("li", { className: "card" }, title, fields, question, date), inputs, show };
}
