// A visit as it is being typed. It is on the device from the first digit.

import { newId } from "./api.js";
import { attributed } from "./outbox.js";
import { me } from "./session.js";
import { Kept } from "./storage.js";
import { linesFrom, visitsOf } from "./visit.js";

/** @import {Person, Visit} from "./types.js" @import {Unsent} from "./outbox.js" @import {Line} from "./visit.js" */
/** @typedef {{by: Person, note: string, lines: Record<string, Line>}} Draft Its lines are by SKU. */

/** @param {string} code @returns {Kept<Draft>} */
export const keptDraft = (code) => new Kept("typed", code, me.id);

/** @returns {Kept<Draft>[]} whose names are a cabinet's code and a key's id */
export const allDrafts = () => Kept.all("typed");

/** @returns {Draft} */
export const blankDraft = () => ({ by: { id: me.id, role: me.role, name: me.name }, note: "", lines: {} });

/** Makes a draft this person's. Two are never merged, as either might lose numbers. @param {string} code @param {Draft} draft */
export function adopt(code, { by, note, lines }) {
  if (keptDraft(code).read()) throw new Error(`You have typed another visit to ${code}. Record or discard that first.`);
  keptDraft(code).write({ ...blankDraft(), note: attributed(note, by), lines });
}

/** By SKU. @param {Draft} draft */
export const namesIn = ({ lines }) => Object.fromEntries(Object.entries(lines).map(([sku, { name }]) => [sku, name]));

/** @param {Draft} draft @returns {Visit[]} */
export const visitsToSend = ({ note, lines }) =>
  visitsOf(lines).map((lines) => ({ id: `visit-${newId()}`, note: note.trim() || undefined, lines }));

/** For a visit that was refused, and is to be corrected. @param {Unsent} unsent @returns {Draft} */
export const draftOf = ({ visit, names, by }) => ({
  by: by ?? blankDraft().by,
  note: visit.note ?? "",
  lines: linesFrom(visit.lines, names),
});
