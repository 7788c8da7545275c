// Random taps, delays and sales against a simulated shelf. The books must end at what the shelf holds.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  filledUp,
  linesFrom,
  questionedIfSold,
  settled,
  typedInto,
  visitsOf,
  withNewerBooks,
} from "../../src/console/visit.js";

const CAPACITY = 20;
const MINUTE = 60_000;

function randomFrom(seed) {
  let state = seed * 2_654_435_761;
  return (below) => {
    state = (Math.imul(state, 1_103_515_245) + 12_345) >>> 0;
    return (state >>> 8) % below;
  };
}

/** A shelf, its cabinet's sales, and a driver who types what is true. */
class Scene {
  constructor(seed) {
    this.random = randomFrom(seed);
    this.time = Date.parse("2026-03-01T08:00:00Z");
    this.units = 5 + this.random(10);
    /** Somebody may have taken units unseen. Only a count can put that right. */
    this.unseenLoss = this.random(3) ? 0 : 1 + this.random(2);
    this.openingBooks = this.units + this.unseenLoss;
    this.isCabinetOffline = !this.random(3);
    this.sales = [];
    this.line = { name: "Cola" };
    this.hasCounted = false;
  }

  get now() {
    return new Date(this.time).toISOString();
  }

  /** As the server has it, before the visit. */
  get shelf() {
    const balance = this.openingBooks - (this.isCabinetOffline ? 0 : this.sales.length);
    return { sku: "COLA", name: "Cola", carried: true, capacity: CAPACITY, fill_to: CAPACITY, pull: 0, balance };
  }

  /** Shoppers buy while the driver is not at the shelf. */
  wait(mostMs) {
    for (let sales = this.random(3); sales > 0 && this.units > 0; sales--) {
      this.time += 1 + this.random(mostMs / 3);
      this.sales.push(this.time);
      this.units--;
    }
    this.time += 1 + this.random(mostMs / 3);
  }

  /** A digit at a time, and sometimes with a slip that is rubbed out. */
  type(field, number) {
    const texts = [...String(number)].map((_, last) => String(number).slice(0, last + 1));
    if (this.line[field] || !this.random(3)) texts.unshift(String(this.random(9)), "");
    for (const text of texts) {
      this.time += 200;
      this.line = typedInto(this.line, this.shelf, field, text, this.now);
    }
  }

  count() {
    this.type("found", this.units);
    this.hasCounted = true;
  }

  /** If the driver is asked, at once or on recording. */
  answer(meaning) {
    this.line = settled(questionedIfSold(this.line, this.shelf), this.shelf, meaning);
  }

  tapFill() {
    this.line = filledUp(this.line, this.shelf, this.now);
    if (this.random(2)) this.line = withNewerBooks(this.line, this.shelf);
  }

  /** The driver does what the fields say. */
  handle() {
    this.units += Number(this.line.added ?? 0) - Number(this.line.waste ?? 0);
  }

  /** The ledger's rule: the latest count, and all that is dated after it. A visit's other parts follow its count. */
  books(visits) {
    const entries = this.sales.map((at) => ({ at, change: -1 }));
    for (const { occurred_at, found, waste = 0, removed = 0, added = 0 } of visits.flat()) {
      const at = Date.parse(occurred_at);
      entries.push(found === undefined ? { at: at + 0.5, change: added - waste - removed } : { at, found });
    }
    entries.sort((a, b) => a.at - b.at);
    return entries.reduce((balance, { found, change }) => found ?? balance + change, this.openingBooks);
  }
}

const WAYS_TO_WORK = {
  "Fill alone"(scene) {
    scene.tapFill();
    scene.handle();
  },
  "count, then Fill"(scene) {
    scene.count();
    scene.wait(scene.random(2) ? MINUTE : 30 * MINUTE);
    scene.tapFill();
    scene.handle();
  },
  "Fill in the van, then count"(scene) {
    scene.tapFill();
    scene.wait(scene.random(2) ? 4 * MINUTE : 60 * MINUTE);
    scene.count();
    scene.answer("work not begun");
    assert.equal(Number(scene.line.added), Math.max(0, CAPACITY - scene.units), "Added follows Found");
    scene.handle();
  },
  "count, waste and add by hand"(scene) {
    scene.count();
    scene.type("waste", Math.min(scene.units, scene.random(3)));
    scene.type("added", 1 + scene.random(5));
    scene.handle();
  },
  "say what will be added, then count"(scene) {
    // The books are all that tells of a sale in between.
    scene.isCabinetOffline = false;
    scene.type("added", 1 + scene.random(5));
    scene.wait(3 * MINUTE);
    scene.count();
    scene.answer("work not begun");
    scene.handle();
  },
  "add, then remember what was there"(scene) {
    const found = scene.units;
    scene.type("added", 1 + scene.random(5));
    scene.handle();
    const isLate = !scene.random(2);
    scene.time += isLate ? 10 * MINUTE : 0;
    scene.wait(3 * MINUTE);
    scene.type("found", found);
    assert.equal(Boolean(scene.line.recount), isLate);
    scene.answer("before the work");
    scene.hasCounted = true;
  },
};

test("the books end at what the shelf holds, however the driver works", () => {
  for (let seed = 1; seed <= 3_000; seed++) {
    const scene = new Scene(seed);
    const [way, work] = Object.entries(WAYS_TO_WORK)[seed % 6];
    scene.wait(60 * MINUTE);
    work(scene);
    for (let returns = scene.random(3); returns > 0 && Number(scene.line.added); returns--) {
      scene.time += 10 * MINUTE;
      scene.wait(60 * MINUTE);
      scene.count();
      assert.ok(scene.line.recount, `seed ${seed}: a count long after the work is asked about`);
      scene.answer("after the work");
      if (scene.random(2)) scene.tapFill();
      scene.handle();
    }
    scene.wait(60 * MINUTE);

    const visits = visitsOf({ COLA: scene.line });
    const about = `seed ${seed}, ${way}: ${JSON.stringify(visits)}`;
    assert.equal(scene.books(visits), scene.units + (scene.hasCounted ? 0 : scene.unseenLoss), about);
    assert.equal(
      visits.flat().some((line) => "found" in line),
      scene.hasCounted,
      about,
    );
    for (const lines of visits) {
      const [count, ...others] = lines.filter((line) => "found" in line);
      assert.ok(!others.length && lines.every((line) => line.occurred_at >= (count?.occurred_at ?? "")), about);
      assert.deepEqual(visitsOf(linesFrom(lines, {})), [lines], about);
    }
  }
});

test("what is taken out is dated as what was due, the earliest first", () => {
  const due = [
    { expires_on: "2026-03-02", quantity: 1 },
    { expires_on: "2026-03-03", quantity: 2 },
  ];
  const shelf = { carried: true, capacity: 10, fill_to: 10, balance: 8, pull: 3, due };
  const at = "2026-03-01T08:00:00.000Z";
  const line = typedInto(filledUp({ name: "Cola" }, shelf, at), shelf, "removed", "1", at);
  const figures = visitsOf({ COLA: line })[0].map((it) => [it.waste, it.removed, it.added, it.expires_on]);
  assert.deepEqual(figures, [
    [1, undefined, undefined, "2026-03-02"],
    [1, undefined, undefined, "2026-03-03"],
    [undefined, 1, undefined, "2026-03-03"],
    [undefined, undefined, 5, undefined],
  ]);
});
