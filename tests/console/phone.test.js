// What a driver's phone shows and keeps, on a bad network and over several days.

import assert from "node:assert/strict";
import { PHONE, dialog, eventually, follow, press, scene, see, seeNo, type, typed } from "./browser.js";

const RESTOCK = "/cabinets/LOBBY/restock";

async function record(page) {
  await press(page, "Record visit");
  await see(page, "Visit recorded");
}

scene("Fill records no count, so sales that were queued still count", async ({ shop, open }) => {
  const page = await open(RESTOCK, shop.key, PHONE);
  const sale = { id: "queued", kind: "sale", occurred_at: new Date(), lines: [{ sku: "COLA", quantity: 4 }] };
  await press(page, "Fill: Cola");
  await record(page);
  await shop.api("POST", "cabinets/LOBBY/movements", sale);
  assert.equal(await shop.balance("COLA"), 6);
});

scene("a count that is typed after Fill is dated when it is typed, and Added follows it", async ({ shop, open }) => {
  const page = await open(RESTOCK, shop.key, PHONE);
  await press(page, "Fill: Cola");
  await shop.record("sale", "COLA", 2);
  for (const found of ["4", "", "5"]) await type(page, "Found: Cola", found);
  assert.equal(await typed(page, "Added: Cola"), "5");
  await record(page);
  assert.deepEqual([await shop.balance("COLA"), await shop.list("reports/losses")], [10, []]);
});

scene("Record waits for a slow Fill, and asks if that changed the refill", async ({ shop, network, open }) => {
  const page = await open(RESTOCK, shop.key, PHONE);
  await type(page, "Waste: Nuts", "1");
  await shop.record("sale", "COLA", 1);
  const release = network.holdAnswer(/reports\/stock/);
  await press(page, "Fill: Cola");
  await release.arrived;
  await press(page, "Record visit");
  release();
  await see(dialog(page), "it takes 4 to fill");
  await press(page, "Yes, record visit");
  await see(page, "Visit recorded");
  assert.deepEqual([await shop.balance("COLA"), await shop.balance("NUTS")], [10, 4]);
});

scene("what is pulled before its date is not asked for again", async ({ shop, open }) => {
  const soon = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10);
  await shop.record("restock", "COLA", 2, { expires_on: soon });
  const page = await open(`/pick-list/LOBBY?by=${soon}`, await shop.newKey("driver"), PHONE);
  await follow(page, "Lobby · LOBBY");
  await press(page, "Fill: Cola");
  await record(page);
  assert.deepEqual(await shop.list(`reports/expiring?by=${soon}`), []);
});

scene("an open sheet learns of a new assortment, and a past date is asked about", async ({ shop, open }) => {
  const page = await open(RESTOCK, await shop.newKey("driver"), PHONE);
  await type(page, "Added: Nuts", "1");
  await type(page, "Added: Cola", "1");
  await type(page, "Last good day: Cola", "2020-01-01");
  await shop.api("POST", "imports/assortments?mode=replace", "cabinet,slot,sku,capacity\nLOBBY,B4,COLA,10\n");
  await press(page, "Record visit");
  await see(dialog(page), "Nuts is no longer carried");
  await see(dialog(page), "2020-01-01, has passed");
  await page.keyboard.press("Escape");
  await seeNo(page, "Is this right?");
  await see(page, "Moved from A1 to B4");
  await see(await open("/pick-list/LOBBY", await shop.newKey("driver"), PHONE), "Moved from A1 to B4");
});

scene("yesterday evening's ticks are gone in the morning", async ({ shop, device }) => {
  const page = await (await device(PHONE)).tab(await shop.newKey("driver"), "/pick-list/LOBBY/GYM");
  await page.getByLabel("Done: Lobby").check();
  await page.getByLabel("Done: Gym").check();
  await page.evaluate(() => {
    const name = Object.keys(localStorage).find((name) => name.startsWith("stockade.ticks"));
    // Before midnight and four hours ago or more, but as recent as that allows.
    const yesterday = Math.min(new Date().setHours(0, 0, 0, 0) - 1, Date.now() - 4 * 3_600_000);
    localStorage.setItem(name, JSON.stringify({ ...JSON.parse(localStorage.getItem(name)), "stop\nGYM": yesterday }));
  });
  await page.reload();
  await see(page, "Load the van");
  const done = (name) => page.getByLabel(`Done: ${name}`).isChecked();
  assert.deepEqual([await done("Lobby"), await done("Gym")], [true, false]);
});

scene(
  "behind a Wi-Fi sign-in page the route opens, and a visit waits and arrives",
  async ({ shop, network, device }) => {
    const phone = await device(PHONE);
    await phone.context.addInitScript(() => {
      const persist = async () => localStorage.setItem("asked to persist", "yes");
      Object.assign(globalThis.navigator.storage ?? {}, { persist });
    });
    const page = await phone.tab(await shop.newKey("driver"), "/pick-list/GYM");
    await see(page, "6 units for 1 cabinet");
    await page.evaluate("navigator.serviceWorker.ready");
    network.demandSignIn();
    await page.reload();
    const fillAndRecord = async () => {
      await see(page, "This is the route as it was");
      await follow(page, "Gym · GYM");
      await press(page, "Fill all");
      await press(page, "Record visit");
      await see(page, "0 units for 1 cabinet");
    };
    await fillAndRecord();
    await press(page, "Discard");
    await press(dialog(page), "Discard");
    await see(page, "6 units for 1 cabinet");
    await fillAndRecord();
    await network.mend();
    await see(page, "Your visit to GYM has arrived");
    assert.equal(await shop.balance("COLA", "GYM"), 8);
    assert.equal(await page.evaluate("localStorage.getItem('asked to persist')"), "yes");
  },
);

scene("a worker that is given another file than its own keeps nothing", async ({ shop, network, device }) => {
  const held = network.holdAnswer(/console\/worker.js/);
  const page = await (await device(PHONE)).tab(await shop.newKey("driver"), "/pick-list/GYM");
  await Promise.all([held.arrived, see(page, "6 units for 1 cabinet")]);
  network.demandSignIn();
  held();
  // Only the worker fetches files. It gives up at the first wrong one, so it may never ask for a particular one.
  await eventually(() => network.turnedAway.some((path) => !path.includes("/v1/")), true);
  await eventually(() => page.evaluate("navigator.serviceWorker.getRegistration().then(Boolean)"), false);
  assert.deepEqual(await page.evaluate("caches.keys()"), []);
});

scene("no label of a visit runs into the next on a small phone", async ({ shop, open }) => {
  const page = await open(RESTOCK, shop.key, { width: 320, height: 568 });
  await see(page, "on the books");
  const tooWide = await page
    .locator(".inputs .field")
    .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.innerText));
  assert.deepEqual(tooWide, []);
});
