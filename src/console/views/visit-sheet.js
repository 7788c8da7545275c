// The fields of a visit. They show the draft that the device keeps, so two tabs type into the same one.

import { blankDraft, doubtAbout, doubtAboutOldBooks, filledUp, isBlank, keptDraft, keptOn, visitOf } from "../draft.js";
import { box, button, fill, h } from "../ui/dom.js";
import { FieldError, labelled } from "../ui/fields.js";
import { workButton } from "../ui/forms.js";
import { shelfCard } from "./shelf-card.js";

/** @import {Draft} from "../draft.js" @import {Shelves} from "../shelves.js" @import {Shelf} from "../types.js" */

/** @param {Draft} draft @param {Shelf} shelf */
const lineOf = (draft, { sku, name }) => draft.lines[sku] ?? { name };

export class VisitSheet {
  /** @param {Shelves} books @param {() => Promise<Shelves>} readBooks @param {AbortSignal} signal */
  constructor(books, readBooks, signal) {
    // With no signal a moment ago, asking again would only make the driver wait.
    this.readBooks = books.isCopy ? async () => books : readBooks;
    this.kept = keptDraft(books.code);
    this.shelves = withTypedOnes(books.items, this.draft());
    this.cards = this.shelves.map((shelf) =>
      shelfCard(
        shelf,
        (edit) => this.change((draft) => (draft.lines[shelf.sku] = edit(lineOf(draft, shelf)))),
        () => this.fill([shelf]),
      ),
    );
    this.note = h("input", { maxLength: 1000, oninput: () => this.change((draft) => (draft.note = this.note.value)) });
    const list = h("ul", { className: "visit" }, ...this.cards.map((card) => card.element));
    this.element = h("div", { className: "stack", onkeydown: nextOnEnter }, list, labelled("Note", this.note));
    this.undo = box("actions");
    this.fillAllButton = workButton("Fill all", () => this.fillAll());
    this.buttons = box("actions", this.undo, this.fillAllButton);
    this.kept.watch(signal, () => this.show());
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
    this.cards.forEach((card, place) => card.show(lineOf(draft, this.shelves[place])));
    if (this.note.value !== draft.note) this.note.value = draft.note;
  }

  /** Sales go on while the page is open, so the books are read again. Returns whether they could not be. */
  async renewBooks() {
    const { items, isCopy = false } = await this.readBooks();
    this.shelves.forEach((shelf) =>
      Object.assign(
        shelf,
        items.find(({ sku }) => sku === shelf.sku),
      ),
    );
    return isCopy;
  }

  /** @param {Shelf[]} shelves @param {boolean} [areOld] @returns {Promise<void>} */
  async fill(shelves, areOld) {
    const isOld = areOld ?? (await this.renewBooks());
    this.change((draft) =>
      shelves.forEach((shelf) => (draft.lines[shelf.sku] = filledUp(lineOf(draft, shelf), shelf, isOld))),
    );
  }

  /** It spares what has been typed, and undoing it spares what has been typed since. @returns {Promise<void>} */
  async fillAll() {
    const areOld = await this.renewBooks();
    const before = this.draft();
    const open = this.shelves.filter((shelf) => shelf.carried && !lineOf(before, shelf).added);
    await this.fill(open, areOld);
    const after = this.draft();
    const revert = (/** @type {Draft} */ draft) => {
      const untouched = open.filter(({ sku }) => JSON.stringify(draft.lines[sku]) === JSON.stringify(after.lines[sku]));
      untouched.forEach((shelf) => (draft.lines[shelf.sku] = lineOf(before, shelf)));
    };
    const undo = () => {
      this.change(revert);
      fill(this.undo);
      this.fillAllButton.focus();
    };
    fill(this.undo, button("Undo", undo));
  }

  /** What to ask before it is recorded. Throws if it cannot be. */
  doubts() {
    const draft = this.draft();
    const lines = this.shelves.map((shelf) => lineOf(draft, shelf));
    const impossible = lines.findIndex((line, place) => line.found && keptOn(line, this.shelves[place]) < 0);
    if (impossible >= 0)
      throw new FieldError(
        this.cards[impossible].inputs.found,
        "count before you take anything out; more was taken than found.",
      );
    const unsettled = lines.findIndex((line) => line.found && line.retypedAt);
    if (unsettled >= 0)
      throw new FieldError(this.cards[unsettled].inputs.found, "say whether this is a new count or a correction.");
    if (!visitOf(draft).lines.length) throw new Error("Enter at least one number.");
    const doubts = lines.flatMap((line, place) => doubtAbout(line, this.shelves[place]) ?? []);
    return [...doubts, ...doubtAboutOldBooks(lines)];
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
