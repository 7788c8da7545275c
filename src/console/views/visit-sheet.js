// The fields of a visit. They show the draft that the device keeps, so two tabs type into the same one.

import { now } from "../api.js";
import { deviceZone, today } from "../calendar.js";
import { blankDraft, keptDraft } from "../draft.js";
import { box, button, fill, h } from "../ui/dom.js";
import { FieldError, labelled } from "../ui/fields.js";
import { notice } from "../ui/states.js";
import { doubtAbout, filledUp, isBlank, keptOn, questionedIfSold, visitsOf, withNewerBooks } from "../visit.js";
import { shelfCard } from "./shelf-card.js";

/** @import {View} from "../address.js" @import {Draft} from "../draft.js" @import {Shelves} from "../shelves.js" */
/** @import {Shelf} from "../types.js" */

const RENEW_MS = 15_000;

/** @param {Draft} draft @param {Shelf} shelf */
const lineOf = (draft, { sku, name }) => draft.lines[sku] ?? { name };

/** What a driver must know of if it changes. @param {Shelf[]} shelves */
const layoutOf = (shelves) =>
  JSON.stringify(shelves.filter(({ carried }) => carried).map((it) => [it.sku, it.slots, it.capacity, it.fill_to]));

export class VisitSheet {
  /** @param {Shelves} books @param {() => Promise<Shelves>} readBooks @param {View} view */
  constructor(books, readBooks, view) {
    this.readBooks = readBooks;
    this.hasSignal = !books.isCopy;
    this.kept = keptDraft(books.code);
    this.shelves = withTypedOnes(books.items, this.draft());
    /** By SKU. @type {Map<string, ReturnType<typeof shelfCard>>} */
    this.cards = new Map();
    /** The books that are being read for a Fill. @type {Promise<unknown>} */
    this.filling = Promise.resolve();
    this.list = h("ul", { className: "visit" });
    this.news = box("trouble");
    this.note = h("input", { maxLength: 1000, oninput: () => this.change((draft) => (draft.note = this.note.value)) });
    const parts = [this.news, this.list, labelled("Note", this.note)];
    this.element = h("div", { className: "stack", onkeydown: nextOnEnter }, ...parts);
    this.undo = box("actions");
    this.fillAllButton = button("Fill all", () => this.fillAll());
    this.buttons = box("actions", this.undo, this.fillAllButton);
    this.kept.watch(view.signal, () => this.show());
    view.every(RENEW_MS, () => this.renewBooks());
    this.show();
  }

  /** @returns {Draft} */
  draft() {
    return this.kept.read() ?? blankDraft();
  }

  /** @param {(draft: Draft) => unknown} edit */
  change(edit) {
    const draft = this.draft();
    edit(draft);
    draft.lines = Object.fromEntries(Object.entries(draft.lines).filter(([, line]) => !isBlank(line)));
    if (Object.keys(draft.lines).length || draft.note) this.kept.write(draft);
    else this.kept.forget();
    this.show();
  }

  show() {
    const draft = this.draft();
    const cards = this.shelves.map((shelf) => {
      const card = this.cardOf(shelf);
      card.show(lineOf(draft, shelf), shelf);
      return card.element;
    });
    const shown = this.list.children;
    if (cards.length !== shown.length || cards.some((card, place) => card !== shown[place])) {
      const focused = /** @type {HTMLElement | null} */ (document.activeElement);
      fill(this.list, ...cards);
      focused?.focus({ preventScroll: true });
    }
    if (this.note.value !== draft.note) this.note.value = draft.note;
  }

  /** @param {Shelf} first as it is when its card is made */
  cardOf(first) {
    const shelf = () => this.shelves.find(({ sku }) => sku === first.sku) ?? first;
    const card =
      this.cards.get(first.sku) ??
      shelfCard(
        first,
        (edit) => this.change((draft) => (draft.lines[first.sku] = edit(lineOf(draft, first), shelf()))),
        () => this.fill([shelf()]),
      );
    this.cards.set(first.sku, card);
    return card;
  }

  /** Sales go on while the page is open, and the office may change the assortment. Says whether it has. */
  async renewBooks() {
    // The visit is still kept if the cabinet has gone, and the server then says why it is refused.
    const books = await this.readBooks().catch(() => null);
    this.hasSignal = Boolean(books && !books.isCopy);
    if (!books || books.isCopy) return false;
    const hasChanged = layoutOf(books.items) !== layoutOf(this.shelves);
    this.shelves = withTypedOnes(books.items, this.draft());
    if (hasChanged) fill(this.news, notice("warn", "The assortment has just been changed. This is the new one."));
    this.show();
    return hasChanged;
  }

  /** The fields are filled at once, and corrected when newer books come. @param {Shelf[]} shelves */
  fill(shelves) {
    const time = now().toISOString();
    this.change((draft) => {
      for (const shelf of shelves) draft.lines[shelf.sku] = filledUp(lineOf(draft, shelf), shelf, time);
    });
    // With no signal a moment ago, asking again would only make the driver wait.
    if (!this.hasSignal) return;
    const correct = (/** @type {Draft} */ draft) => {
      for (const shelf of this.shelves.filter((shelf) => shelves.some(({ sku }) => sku === shelf.sku))) {
        draft.lines[shelf.sku] = withNewerBooks(lineOf(draft, shelf), shelf);
      }
    };
    this.filling = Promise.all([this.filling, this.renewBooks().then(() => this.change(correct))]);
  }

  /** It spares what has been typed, and undoing it spares what has been typed since. */
  fillAll() {
    const before = this.draft();
    const open = this.shelves.filter((shelf) => shelf.carried && !lineOf(before, shelf).added);
    this.fill(open);
    const filled = this.draft();
    const revert = (/** @type {Draft} */ draft) => {
      for (const shelf of open) {
        const [line, asFilled] = [lineOf(draft, shelf), lineOf(filled, shelf)];
        const isUntouched = line.handledAt === asFilled.handledAt && line.found === asFilled.found;
        if (isUntouched) draft.lines[shelf.sku] = lineOf(before, shelf);
      }
    };
    const undo = () => {
      this.change(revert);
      fill(this.undo);
      this.fillAllButton.focus();
    };
    fill(this.undo, button("Undo", undo));
  }

  /** What to ask before it is recorded. Throws if it cannot be. */
  async doubts() {
    const [seen, layoutSeen] = [this.draft(), layoutOf(this.shelves)];
    await Promise.all([this.filling, this.hasSignal && this.renewBooks()]);
    this.change((draft) => {
      for (const shelf of this.shelves.filter(({ sku }) => draft.lines[sku]?.backdatedFrom)) {
        draft.lines[shelf.sku] = questionedIfSold(lineOf(draft, shelf), shelf);
      }
    });
    const draft = this.draft();
    const doubts = layoutOf(this.shelves) === layoutSeen ? [] : ["The assortment has just been changed."];
    for (const shelf of this.shelves) {
      const line = lineOf(draft, shelf);
      const { found } = this.cardOf(shelf).inputs;
      if (line.recount) throw new FieldError(found, "say when the shelf held that many.");
      if (line.found && keptOn(line, shelf) < 0)
        throw new FieldError(found, "count before you take anything out; more was taken than found.");
      if (line.added !== lineOf(seen, shelf).added)
        doubts.push(`${shelf.name}: the books have moved, so it takes ${line.added} to fill. Do you add that many?`);
      const doubt = doubtAbout(line, shelf, today(deviceZone));
      if (doubt) doubts.push(doubt);
    }
    if (!visitsOf(draft.lines).length) throw new Error("Enter at least one number.");
    return doubts;
  }
}

/** A product that has left the books since it was typed still needs a place, to be corrected in. @param {Shelf[]} shelves @param {Draft} draft @returns {Shelf[]} */
function withTypedOnes(shelves, draft) {
  const others = Object.entries(draft.lines).filter(([sku]) => shelves.every((shelf) => shelf.sku !== sku));
  const figures = { balance: 0, capacity: 0, fill_to: 0, pull: 0, pick: 0 };
  const none = { cabinet: "", cabinet_name: "", slots: [], carried: false, own_price: null, ...figures };
  return [...shelves, ...others.map(([sku, { name }]) => ({ ...none, sku, name }))];
}

/** As in a spreadsheet. It would otherwise record the visit after its first number. @param {KeyboardEvent} event */
function nextOnEnter(event) {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  event.preventDefault();
  const inputs = [...(event.target.form?.querySelectorAll("input") ?? [])].filter((input) => input.offsetParent);
  const next = inputs[inputs.indexOf(event.target) + 1];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
}
