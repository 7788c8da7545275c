// What a driver's taps at one shelf come to. These functions are pure: each is given the time, and returns a new line.
//
// The ledger puts sales between a visit's parts by their times. So a count is dated when the shelf was looked at, and
// nothing is recorded as a count that the driver has not typed.

/** @import {Shelf, VisitLine} from "./types.js" */
/**
 * @typedef {"found" | "waste" | "removed" | "added"} Quantity
 * @typedef {Quantity | "expires_on"} Field
 * @typedef {"after the work" | "before the work" | "work not begun"} Meaning Which state of the shelf a late Found describes.
 * @typedef {object} Line One product's fields as they are typed, and what is known of them.
 * @property {string} name
 * @property {string} [found]
 * @property {string} [waste]
 * @property {string} [removed]
 * @property {string} [added]
 * @property {string} [expires_on]
 * @property {string} [foundAt] When the shelf held what was found.
 * @property {string} [handledAt] When goods last went in or out, by typing or by Fill.
 * @property {string} [firstTypedAt] When the driver first typed that goods went in or out.
 * @property {number} [booksThen] The books' figure at `firstTypedAt`.
 * @property {string} [backdatedFrom] When Found was typed, if it has been taken, unasked, as the shelf at `firstTypedAt`.
 * @property {{fields: Quantity[], books: number}} [fill] The fields that Fill keeps up to date, and the books' figure then.
 * @property {Shelf["due"]} [due] The dated units that are to be pulled.
 * @property {{at: string, foundBefore: string}} [recount] Found was changed so late that the driver must say what it means.
 * @property {VisitLine[][]} [earlier] The work that was done before each new count.
 */

/** @type {Quantity[]} */
export const QUANTITIES = ["found", "waste", "removed", "added"];
/** What is typed within this time is one handling of the shelf. */
const ONE_HANDLING_MS = 5 * 60_000;

/** @param {string} earlier @param {string} later */
const isLongAfter = (earlier, later) => Date.parse(later) - Date.parse(earlier) > ONE_HANDLING_MS;

/** @param {Line} line */
const takenOut = (line) => Number(line.waste ?? 0) + Number(line.removed ?? 0);

/** @param {Line} line */
const isHandled = (line) => takenOut(line) + Number(line.added ?? 0) > 0;

/** @param {Line} line */
export const isBlank = (line) => QUANTITIES.every((field) => !line[field]) && !line.earlier;

/** What the shelf held before it was touched. @param {Line} line @param {Shelf} shelf */
const heldAtFirst = (line, shelf) => Number(line.found || Math.max(0, line.fill?.books ?? shelf.balance));

/** What the shelf holds before anything is added. @param {Line} line @param {Shelf} shelf */
export const keptOn = (line, shelf) => heldAtFirst(line, shelf) - takenOut(line);

/** @param {Line} line @param {Shelf} shelf @param {Field} field @param {string} value @param {string} time @returns {Line} */
export function typedInto(line, shelf, field, value, time) {
  if (field === "expires_on") return { ...line, expires_on: value };
  if (field === "found") return withFill(withFound(line, value, time), shelf);
  const fill = line.fill && { ...line.fill, fields: line.fill.fields.filter((kept) => kept !== field) };
  const typed = { ...line, [field]: value, fill, due: shelf.due, handledAt: time };
  const firstTypedAt = isHandled(typed) ? (line.firstTypedAt ?? time) : undefined;
  const booksThen = line.firstTypedAt ? line.booksThen : shelf.balance;
  return withFill({ ...typed, firstTypedAt, booksThen }, shelf);
}

/** @param {Line} line @param {string} found @param {string} time @returns {Line} */
function withFound(line, found, time) {
  if (line.recount) return { ...line, found, recount: { ...line.recount, at: time } };
  const workedAt = line.firstTypedAt ?? line.handledAt;
  if (isHandled(line) && workedAt && isLongAfter(workedAt, time)) {
    return { ...line, found, recount: { at: time, foundBefore: line.found ?? "" } };
  }
  // Goods have been moved, so this is what the driver remembers of the shelf before that.
  if (line.firstTypedAt && line.foundAt) return { ...line, found };
  if (line.firstTypedAt) return { ...line, found, foundAt: line.firstTypedAt, backdatedFrom: time };
  // Fill only says what to do. Whoever then counts has not done it yet.
  return { ...line, found, foundAt: time, handledAt: time };
}

/** A backdated count is a guess. It only matters, and is only asked about, if something has been sold. @param {Line} line @param {Shelf} shelf @returns {Line} */
export function questionedIfSold({ backdatedFrom, ...line }, shelf) {
  if (!backdatedFrom || line.recount || shelf.balance === line.booksThen) return { ...line, backdatedFrom };
  return { ...line, foundAt: undefined, recount: { at: backdatedFrom, foundBefore: "" } };
}

/**
 * The driver's answer for a line with `recount`. A count after the work includes that work, which therefore stays where
 * it was in time.
 * @param {Line} asked @param {Shelf} shelf @param {Meaning} meaning @returns {Line}
 */
export function settled(asked, shelf, meaning) {
  const { recount } = asked;
  if (!recount) return asked;
  const { sku } = shelf;
  const line = { ...asked, recount: undefined, backdatedFrom: undefined };
  if (meaning === "before the work") return { ...line, foundAt: line.foundAt ?? line.firstTypedAt ?? line.handledAt };
  if (meaning === "work not begun") {
    return withFill({ ...line, foundAt: recount.at, handledAt: recount.at, firstTypedAt: undefined }, shelf);
  }
  const earlier = [...(line.earlier ?? []), linesOf(sku, { ...line, found: recount.foundBefore })];
  return { name: line.name, found: line.found, foundAt: recount.at, handledAt: recount.at, earlier };
}

/** Fills the shelf, or empties one that is no longer carried. @param {Line} line @param {Shelf} shelf @param {string} time @returns {Line} */
export function filledUp(line, shelf, time) {
  const suggestsWaste = shelf.carried && (!takenOut(line) || line.fill?.fields.includes("waste"));
  /** @type {Quantity[]} */
  const fields = shelf.carried ? ["added"] : ["removed"];
  if (suggestsWaste) fields.push("waste");
  return withFill({ ...line, fill: { fields, books: shelf.balance }, due: shelf.due, handledAt: time }, shelf);
}

/** For the books that were read just after a Fill. Later ones must not change what the driver has acted on. @param {Line} line @param {Shelf} shelf @returns {Line} */
export function withNewerBooks(line, shelf) {
  if (!line.fill?.fields.length) return line;
  return withFill({ ...line, fill: { ...line.fill, books: shelf.balance }, due: shelf.due }, shelf);
}

/** Works out the fields that Fill keeps up to date. @param {Line} line @param {Shelf} shelf @returns {Line} */
function withFill(line, shelf) {
  // While the driver has not said what a changed Found means, it says nothing of what was done.
  if (!line.fill || line.recount) return line;
  const { fields } = line.fill;
  const filled = { ...line };
  if (fields.includes("waste")) {
    const due = Math.min(shelf.pull, heldAtFirst(line, shelf)) - Number(line.removed ?? 0);
    filled.waste = due > 0 ? String(due) : "";
  }
  if (fields.includes("removed")) filled.removed = String(Math.max(0, keptOn({ ...filled, removed: "" }, shelf)));
  if (fields.includes("added")) filled.added = String(Math.max(0, shelf.fill_to - Math.max(0, keptOn(filled, shelf))));
  return filled;
}

/** What is hard to believe of a line. @param {Line} line @param {Shelf} shelf @param {string} today @returns {string | null} */
export function doubtAbout(line, shelf, today) {
  if (!line.found && !isHandled(line)) return null;
  const { name, capacity, carried, balance, pull } = shelf;
  const [kept, added] = [keptOn(line, shelf), Number(line.added ?? 0)];
  const most = Math.max(Number(line.found ?? 0), kept + added);
  if (carried && most > capacity) return `${name}: that makes ${most}, and there is room for ${capacity}.`;
  if (!carried && added) return `${name} is no longer carried, and cannot be sold from here.`;
  if (added && line.expires_on && line.expires_on < today)
    return `${name}: the last good day of what you add, ${line.expires_on}, has passed.`;
  if (takenOut(line) < pull && kept > 0 && !line.earlier)
    return `${name}: ${pull} should be pulled, and you take out ${takenOut(line)}.`;
  if (kept < 0) return `${name}: you take out more than the ${Math.max(0, balance)} on the books. Type what you found.`;
  if (!line.found && balance < 0)
    return `${name}: the books say ${balance}, and stay that much too low unless you type what you found.`;
  return null;
}

/**
 * The lines of each visit to record. A visit counts a product once, so work before a new count makes a visit of its own.
 * @param {Record<string, Line>} lines by SKU @returns {VisitLine[][]}
 */
export function visitsOf(lines) {
  /** @type {VisitLine[][]} */
  const visits = [];
  for (const [sku, line] of Object.entries(lines)) {
    [...(line.earlier ?? []), linesOf(sku, line)].forEach((part, place) => (visits[place] ??= []).push(...part));
  }
  return visits.filter((visit) => visit.length > 0);
}

/** @param {string} sku @param {Line} line @returns {VisitLine[]} */
function linesOf(sku, line) {
  const { found, foundAt = "", handledAt = foundAt } = line;
  const isOneHandling = Boolean(found) && !isLongAfter(foundAt, handledAt);
  const occurred_at = isOneHandling ? foundAt : handledAt;
  /** @type {VisitLine[]} */
  const lines = found ? [{ sku, occurred_at: foundAt, found: Number(found) }] : [];

  // Unless a line names its date, the ledger takes undated units out first, and would ask for these again.
  const due = (line.due ?? []).map((lot) => ({ ...lot }));
  for (const field of /** @type {const} */ (["waste", "removed"])) {
    let left = Number(line[field] ?? 0);
    for (const lot of due) {
      const units = Math.min(left, lot.quantity);
      if (units > 0) lines.push({ sku, occurred_at, [field]: units, expires_on: lot.expires_on });
      lot.quantity -= units;
      left -= units;
    }
    if (left > 0) lines.push({ sku, occurred_at, [field]: left });
  }
  const added = Number(line.added ?? 0);
  if (added > 0) lines.push({ sku, occurred_at, added, expires_on: line.expires_on || undefined });
  return lines;
}

/** The inverse of `visitsOf`, for a visit that is to be corrected. @param {VisitLine[]} sent @param {Record<string, string>} names @returns {Record<string, Line>} */
export function linesFrom(sent, names) {
  /** @type {Record<string, Line>} */
  const lines = {};
  for (const { sku, occurred_at, expires_on, ...quantities } of sent) {
    const line = (lines[sku] ??= { name: names[sku] ?? sku });
    for (const field of QUANTITIES.filter((field) => quantities[field] !== undefined)) {
      const units = Number(quantities[field]);
      line[field] = String(Number(line[field] ?? 0) + units);
      if (field === "found") line.foundAt = occurred_at;
      else line.handledAt = line.firstTypedAt = occurred_at;
      if (field === "added") line.expires_on = expires_on;
      else if (expires_on && !quantities.added) line.due = [...(line.due ?? []), { expires_on, quantity: units }];
    }
  }
  return lines;
}

/** A shelf as these lines leave it, for where the server cannot be asked. @param {Shelf} shelf @param {VisitLine[]} lines @returns {Shelf} */
export function shelfAfter(shelf, lines) {
  const own = lines.filter(({ sku }) => sku === shelf.sku);
  if (!own.length) return shelf;
  let { balance, pull } = shelf;
  for (const { found, waste = 0, removed = 0, added = 0 } of own) {
    balance = (found ?? balance) - waste - removed + added;
    pull = Math.max(0, pull - waste - removed);
  }
  const pick = Math.max(0, shelf.fill_to - Math.max(0, balance) + pull);
  return { ...shelf, balance, pull, pick, due: pull ? shelf.due : [], moved_from: undefined };
}
