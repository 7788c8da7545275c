// A visit as it is being typed. It is on the device from the first digit, and each number has the time of its typing.

import { newId, now } from "./api.js";
import { attributed } from "./outbox.js";
import { me } from "./session.js";
import { Kept } from "./storage.js";

/** @import {Person, Shelf, Visit, VisitLine} from "./types.js" @import {Unsent} from "./outbox.js" */
/**
 * @typedef {"found" | "waste" | "removed" | "added" | "expires_on"} Field
 * @typedef {Partial<Record<Field, string>> & {name: string, foundAt?: string, handledAt?: string, retypedAt?: string,
 *   isFilledUp?: boolean, isFromBooks?: boolean, isFromOldBooks?: boolean}} Typed
 * @typedef {{by: Person, note: string, lines: Record<string, Typed>}} Draft Its lines are by SKU.
 */

/** @type {Exclude<Field, "expires_on">[]} */
export const QUANTITIES = ["found", "waste", "removed", "added"];
/** What is typed this soon after the count is one handling of the shelf, and gets one time. */
const ONE_HANDLING_MS = 5 * 60_000;

/** @param {string} code @returns {Kept<Draft>} */
export const keptDraft = (code) => new Kept("typed", code, me.id);

/** @returns {Kept<Draft>[]} whose names are a cabinet's code and a key's id */
export const allDrafts = () => Kept.all("typed");

/** @returns {Draft} */
export const blankDraft = () => ({ by: { id: me.id, role: me.role, name: me.name }, note: "", lines: {} });

/** @param {Typed | undefined} line */
export const isBlank = (line) => QUANTITIES.every((field) => !line?.[field]);

/** What the shelf holds before anything is added. @param {Typed} line @param {Shelf} shelf */
export const keptOn = (line, shelf) =>
  Number(line.found || Math.max(0, shelf.balance)) - Number(line.waste ?? 0) - Number(line.removed ?? 0);

/** @param {Typed} line @param {Shelf} shelf @param {Field} field @param {string} value @returns {Typed} */
export function typedInto(line, shelf, field, value) {
  const time = now().toISOString();
  const typed = { ...line, [field]: value };
  if (field === "found") Object.assign(typed, timesOfFound(line, time), { isFromBooks: false, isFromOldBooks: false });
  else if (field !== "expires_on") Object.assign(typed, { foundAt: line.foundAt ?? time, handledAt: time });
  if (field === (shelf.carried ? "added" : "removed") || !typed.found) typed.isFilledUp = false;
  return typed.isFilledUp ? withRoomFilled(typed, shelf) : typed;
}

/**
 * What was found was there before the shelf was handled, in whatever order the fields are typed. Long after, it may be
 * a correction or a new count, and only the driver knows which.
 * @param {Typed} line @param {string} time @returns {Partial<Typed>}
 */
function timesOfFound(line, time) {
  if (!line.foundAt || isBlank({ ...line, found: "" })) return { foundAt: time };
  if (Date.parse(time) - Date.parse(line.foundAt) <= ONE_HANDLING_MS) return {};
  return line.isFromBooks ? { foundAt: time, handledAt: time } : { retypedAt: time };
}

/** The driver's answer for a line with `retypedAt`. @param {Typed} line @param {boolean} isNewCount @returns {Typed} */
export const settled = ({ retypedAt, ...line }, isNewCount) =>
  isNewCount ? { ...line, foundAt: retypedAt, handledAt: retypedAt } : line;

/**
 * Fills the shelf, or empties one that is no longer carried. That always includes a count, as adding to books that
 * are wrong would leave them wrong.
 * @param {Typed} line @param {Shelf} shelf @param {boolean} isFromOldBooks @returns {Typed}
 */
export function filledUp(line, shelf, isFromOldBooks) {
  const time = now().toISOString();
  const fromBooks = { found: String(Math.max(0, shelf.balance)), foundAt: time, isFromBooks: true, isFromOldBooks };
  const isCounted = line.found && !line.isFromBooks;
  const counted = { ...line, ...(!isCounted && fromBooks), handledAt: time, isFilledUp: true };
  const expired = shelf.carried && !line.waste && !line.removed && Math.min(shelf.pull, Number(counted.found));
  return withRoomFilled(expired ? { ...counted, waste: String(expired) } : counted, shelf);
}

/** @param {Typed} line @param {Shelf} shelf @returns {Typed} */
function withRoomFilled(line, shelf) {
  if (!shelf.carried) return { ...line, removed: String(Math.max(0, keptOn({ ...line, removed: "" }, shelf))) };
  return { ...line, added: String(Math.max(0, shelf.fill_to - Math.max(0, keptOn(line, shelf)))) };
}

/** What is hard to believe of a line. @param {Typed} line @param {Shelf} shelf */
export function doubtAbout(line, shelf) {
  if (isBlank(line)) return null;
  const { name, capacity, carried, balance } = shelf;
  const most = Math.max(Number(line.found ?? 0), keptOn(line, shelf) + Number(line.added ?? 0));
  if (carried && most > capacity) return `${name}: that makes ${most}, and there is room for ${capacity}.`;
  if (!carried && Number(line.added)) return `${name} is no longer carried, and cannot be sold from here.`;
  const takenOut = Number(line.waste ?? 0) + Number(line.removed ?? 0);
  if (takenOut < shelf.pull && keptOn(line, shelf) > 0)
    return `${name}: ${shelf.pull} should be pulled, and you take out ${takenOut}.`;
  if (keptOn(line, shelf) < 0)
    return `${name}: you take out more than the ${Math.max(0, balance)} on the books. Type what you found.`;
  if (!line.found && balance < 0)
    return `${name}: the books say ${balance}, and stay that much too low unless you type what you found.`;
  return null;
}

/** One question for all that Fill has guessed with no signal. @param {Typed[]} lines */
export function doubtAboutOldBooks(lines) {
  const guessed = lines.filter((line) => line.isFromOldBooks && !isBlank(line));
  if (!guessed.length) return [];
  const question =
    guessed.length === 1
      ? `${guessed[0].name}: did you find ${guessed[0].found}?`
      : `Is Found right for the ${guessed.length} products that you filled?`;
  return [`${question} That is from books that may be out of date.`];
}

/** Makes a draft this person's. Two are never merged, as either might lose numbers. @param {string} code @param {Draft} draft */
export function adopt(code, { by, note, lines }) {
  if (keptDraft(code).read()) throw new Error(`You have typed another visit to ${code}. Record or discard that first.`);
  keptDraft(code).write({ ...blankDraft(), note: attributed(note, by), lines });
}

/** By SKU. @param {Draft} draft */
export const namesIn = ({ lines }) => Object.fromEntries(Object.entries(lines).map(([sku, { name }]) => [sku, name]));

/** @param {Draft} draft @returns {Visit} */
export function visitOf({ note, lines }) {
  const all = Object.entries(lines).flatMap(([sku, line]) => linesOf(sku, line));
  return { id: `visit-${newId()}`, note: note.trim() || undefined, lines: all };
}

/** @param {string} sku @param {Typed} line @returns {VisitLine[]} */
function linesOf(sku, { found, foundAt = "", handledAt = "", ...line }) {
  const [waste, removed, added] = [line.waste, line.removed, line.added].map((text) => Number(text) || undefined);
  const handled = { waste, removed, added, expires_on: (added && line.expires_on) || undefined };
  const isHandled = Boolean(waste ?? removed ?? added);
  if (!found) return isHandled ? [{ sku, occurred_at: handledAt, ...handled }] : [];
  const count = { sku, occurred_at: foundAt, found: Number(found) };
  const isLater = isHandled && Date.parse(handledAt) - Date.parse(foundAt) > ONE_HANDLING_MS;
  return isLater ? [count, { sku, occurred_at: handledAt, ...handled }] : [{ ...count, ...handled }];
}

/** For a visit that was refused, and is to be corrected. @param {Unsent} unsent @returns {Draft} */
export function draftOf({ visit, names, by }) {
  const draft = { ...blankDraft(), ...(by && { by }), note: visit.note ?? "" };
  for (const { sku, occurred_at, ...fields } of visit.lines) {
    const texts = Object.fromEntries(Object.entries(fields).map(([field, value]) => [field, String(value)]));
    const times =
      fields.found === undefined ? { handledAt: occurred_at } : { foundAt: occurred_at, handledAt: occurred_at };
    draft.lines[sku] = { ...draft.lines[sku], name: names[sku] ?? sku, ...texts, ...times };
  }
  return draft;
}
