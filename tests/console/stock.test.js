// Stock ends up right, whatever happens between the typing and the sending.

import assert from "node:assert/strict";
import {
  HOSTILE,
  PHONE,
  chooseFile,
  dialog,
  eventually,
  follow,
  press,
  rowWith,
  scene,
  see,
  type,
  typed,
  visit,
} from "./browser.js";

const RESTOCK = "/cabinets/LOBBY/restock";

async function record(page) {
  await press(page, "Record visit");
  await see(page, "Visit recorded");
}

scene(
  "a draft from an hour ago is a count of an hour ago, on a phone whose clock is wrong",
  async ({ shop, device }) => {
    const phone = await device(PHONE);
    await phone.context.clock.setSystemTime(Date.now() + 3 * 3_600_000);
    let page = await phone.tab(await shop.newKey("driver"), RESTOCK);
    await page.waitForLoadState("networkidle");
    await see(page, "Never heard from");
    await page.evaluate(() => localStorage.setItem("stockade.skew", localStorage.getItem("stockade.skew") - 3_600_000));
    await type(page, "Found: Cola", "6");
    await type(page, "Added: Cola", "4");
    await page.close();
    await shop.record("sale", "COLA", 2);
    page = await phone.tab();
    await follow(page, "Finish it");
    await see(page, /counted (59|60|61) min ago/);
    await page.getByRole("button", { name: "Record visit" }).dblclick();
    await eventually(() => shop.balance("COLA"), 8);
    assert.equal((await shop.list("cabinets/LOBBY/movements?kind=restock")).length, 1);
  },
);

scene("correcting what was found does not move the count past later sales", async ({ shop, open }) => {
  const page = await open(RESTOCK, shop.key, PHONE);
  await type(page, "Found: Cola", "7");
  await type(page, "Added: Cola", "3");
  await shop.record("sale", "COLA", 2);
  await type(page, "Found: Cola", "");
  await type(page, "Found: Cola", "6");
  await record(page);
  assert.equal(await shop.balance("COLA"), 7);
});

for (const [first, answer, balance] of [
  ["Added: Cola", "Then", 8],
  ["Fill: Cola", "Then", 8],
  ["Added: Cola", "I have not filled it yet", 10],
]) {
  scene(`a sale between ${first} and Found is asked about, and the answer is ${answer}`, async ({ shop, open }) => {
    const page = await open(RESTOCK, shop.key, PHONE);
    if (first.startsWith("Fill")) await press(page, first);
    await type(page, "Added: Cola", "4");
    await shop.record("sale", "COLA", 2);
    await type(page, "Found: Cola", "6");
    await press(page, "Record visit");
    await see(page, "when the shelf held that many");
    await press(page, answer);
    await record(page);
    assert.equal(await shop.balance("COLA"), balance);
  });
}

for (const [answer, balance] of Object.entries({ Now: 5, Then: 6 })) {
  scene(`Found is changed an hour later, and the driver says that it is of ${answer}`, async ({ shop, open }) => {
    const page = await open(RESTOCK, shop.key, PHONE);
    await page.waitForLoadState("networkidle");
    const shift = (ms) =>
      page.evaluate(
        (ms) => localStorage.setItem("stockade.skew", Number(localStorage.getItem("stockade.skew")) + ms),
        ms,
      );
    await shift(-3_600_000);
    await type(page, "Found: Cola", "7");
    await type(page, "Added: Cola", "3");
    await shift(3_600_000);
    const sale = {
      id: "s",
      kind: "sale",
      occurred_at: new Date(Date.now() - 600_000),
      lines: [{ sku: "COLA", quantity: 2 }],
    };
    await shop.api("POST", "cabinets/LOBBY/movements", sale);
    await type(page, "Found: Cola", "5");
    await press(page, "Record visit");
    await see(page, "when the shelf held that many");
    await press(page, answer);
    await record(page);
    assert.equal(await shop.balance("COLA"), balance);
  });
}

scene("Fill pulls what has expired, and leaving that in is asked about", async ({ shop, open }) => {
  await shop.record("restock", "COLA", 2, { expires_on: "2020-01-01" });
  const page = await open(RESTOCK, shop.key, PHONE);
  await type(page, "Added: Cola", "1");
  await press(page, "Record visit");
  await see(dialog(page), "Cola: 2 should be pulled, and you take out 0");
  await press(page, "Cancel");
  await press(page, "Fill: Cola");
  await eventually(() => Promise.all([typed(page, "Waste: Cola"), typed(page, "Added: Cola")]), ["2", "3"]);
});

scene("settling with more than there is room for is asked about", async ({ shop, open }) => {
  await shop.record("sale", "COLA", 9);
  const page = await open("/reports/discrepancies");
  await press(page, "Settle");
  await type(page, "Units found", "44");
  await press(page, "Record count");
  await see(dialog(page), "that makes 44, and there is room for 10");
  await press(page, "Yes, record count");
  await eventually(() => shop.balance("COLA"), 44);
});

scene("a count keeps its time when its file is corrected", async ({ shop, open }) => {
  const page = await open("/import/counts");
  await chooseFile(page, "cabinet,sku,quantity\nLOBBY,COLA,six\n");
  await type(page, "Counted at (now if empty)", "2020-01-01T09:00");
  await chooseFile(page, "cabinet,sku,quantity\nLOBBY,COLA,6\n");
  await press(page, "Import");
  await see(page, "Imported");
  assert.match((await shop.list("cabinets/LOBBY/movements")).at(-1).occurred_at, /^2020-01-01T08:00/);
});

scene(
  "a long route is folded, keeps the driver's place, and takes one line for unsent visits",
  async ({ shop, network, open }) => {
    const codes = Array.from({ length: 60 }, (_, place) => `C${place + 10}`);
    const rows = codes.flatMap((code) => [`${code},COLA,5`, `${code},NUTS,5`]);
    await shop.api("POST", "imports/assortments", `cabinet,sku,capacity\n${rows.join("\n")}`);
    const page = await open(`/pick-list/${codes.join("/")}`, await shop.newKey("driver"), PHONE);
    await see(page, "600 units for 60 cabinets");
    assert.equal(await page.locator("tbody tr:visible").count(), 0);
    network.cut();
    for (const code of ["C40", "C41"]) {
      await follow(page, `${code} · ${code}`);
      await press(page, "Fill all");
      await eventually(() => typed(page, "Added: Nuts"), "5");
      await press(page, "Record visit");
      await see(page, "Load the van");
    }
    await see(page, "2 visits are kept on this device");
    const next = page.getByRole("link", { name: "C42 · C42" });
    await eventually(async () => Math.abs((await next.boundingBox()).y - PHONE.height / 2) < PHONE.height / 2, true);
  },
);

scene("with no signal, the same work is not offered twice", async ({ shop, network, open }) => {
  const page = await open("/pick-list/GYM", await shop.newKey("driver"), PHONE);
  await see(page, "6 units for 1 cabinet");
  network.cut();
  await follow(page, "Gym · GYM");
  await press(page, "Fill all");
  await eventually(() => typed(page, "Added: Cola"), "6");
  await press(page, "Record visit");
  await see(page, "0 units for 1 cabinet");
  await network.mend();
  await eventually(() => shop.balance("COLA", "GYM"), 8);
});

scene("Fill fills, though the books are negative or have moved since the page was drawn", async ({ shop, open }) => {
  await shop.record("sale", "COLA", 10);
  const page = await open(RESTOCK, shop.key, PHONE);
  await see(page, "-3 of 10");
  await shop.record("sale", "NUTS", 2);
  await press(page, "Fill: Cola");
  await press(page, "Fill: Nuts");
  await eventually(() => typed(page, "Added: Nuts"), "2");
  await type(page, "Waste: Nuts", "1");
  assert.equal(await typed(page, "Added: Nuts"), "3");
  await press(page, "Record visit");
  await see(dialog(page), "the books say -3");
  await press(page, "Cancel");
  await type(page, "Found: Cola", "0");
  await record(page);
  assert.deepEqual([await shop.balance("COLA"), await shop.balance("NUTS")], [10, 5]);
});

scene("Fill all spares what was typed and can be undone, and too many are asked about", async ({ shop, open }) => {
  const page = await open(RESTOCK, shop.key, PHONE);
  await type(page, "Added: Cola", "44");
  await press(page, "Fill all");
  await eventually(() => typed(page, `Added: ${HOSTILE}`), "5");
  assert.equal(await typed(page, "Added: Cola"), "44");
  await press(page, "Undo");
  assert.deepEqual([await typed(page, `Added: ${HOSTILE}`), await typed(page, `Found: ${HOSTILE}`)], ["", ""]);
  await press(page, "Record visit");
  await see(dialog(page), "Cola: that makes 51, and there is room for 10");
  await press(page, "Cancel");
  await type(page, "Found: Cola", "1");
  await type(page, "Waste: Cola", "2");
  await press(page, "Record visit");
  await see(page, "Found: Cola: count before you take anything out");
  await type(page, "Waste: Cola", "");
  await type(page, "Added: Cola", "10");
  await type(page, "Last good day: Cola", "2999-01-01");
  await press(page, "Record visit");
  await press(page, "Yes, record visit");
  await see(page, "good until Jan 1");
  assert.equal(await shop.balance("COLA"), 11);
});

scene("goods that are no longer carried are warned of, shown to the driver, and taken out", async ({ shop, open }) => {
  const page = await open("/cabinets/LOBBY/assortment");
  await press(rowWith(page, "NUTS"), "Remove");
  await press(rowWith(page, "COLA"), "Remove");
  await press(page, "Save assortment");
  await see(dialog(page), "It still holds 7 of Cola, 5 of Nuts");
  await press(page, "Yes, save assortment");
  await see(page, "goods that it does not carry");

  const phone = await open("/pick-list/LOBBY", await shop.newKey("driver"), PHONE);
  await see(rowWith(phone, "Nuts"), "no longer carried");
  await follow(phone, "Lobby · LOBBY");
  await press(phone, "Take out: Nuts");
  await eventually(() => typed(phone, "Removed: Nuts"), "5");
  await record(phone);

  await visit(page, "/reports/discrepancies");
  await see(page, "1 row");
  await press(rowWith(page, "Cola"), "Settle");
  await type(page, "Units found", "4");
  await press(page, "Record removal");
  await see(page, "The books add up");
  assert.deepEqual(
    (await shop.list("reports/losses")).map(({ sku, missing }) => [sku, missing]),
    [["COLA", 3]],
  );
});

scene("deleting a cabinet removes its stock, and says so first", async ({ shop, open }) => {
  const page = await open("/cabinets/GYM");
  await press(page, "Delete");
  await see(dialog(page), "it holds 2 units. They are recorded as removed");
  await press(dialog(page), "Delete");
  await press(page, "New cabinet");
  await type(page, "Code, which cannot be changed later", "gym");
  await type(page, "Name", "New gym");
  await press(page, "Create");
  await see(page, "New gym");
  assert.deepEqual((await shop.api("GET", "reports/stock?cabinet=GYM")).items, []);
});

scene("a count that is imported again after a lost answer undoes no sale", async ({ shop, network, open }) => {
  const page = await open("/import/counts");
  await chooseFile(page, "cabinet,sku,qty\nLOBBY,COLA,9\n");
  await see(page, "7 → 9");
  network.loseAnswer(/POST .*imports/);
  await press(page, "Import");
  await see(page, "No answer came");
  await shop.record("sale", "COLA", 2);
  await press(page, "Import");
  await see(page, "was already imported at");
  assert.equal(await shop.balance("COLA"), 7);
});
