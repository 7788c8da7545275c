// The main flows, which also run on MySQL and Redis with two instances.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import {
  HOSTILE,
  PHONE,
  chooseFile,
  download,
  follow,
  press,
  rowWith,
  scene,
  see,
  seeNo,
  type,
  typed,
} from "./browser.js";

const jsQR = createRequire(import.meta.url)("jsqr");

scene(
  "an operator sets up a fleet from files, and sees a sale",
  async ({ shop, open }) => {
    const page = await open("");
    await follow(page, "Import products and assortments");
    assert.ok(!page.url().includes(shop.key));
    const files = [
      [`SKU;Name;Price\ncola;Cola;3,50\nIMG;${HOSTILE};2\n`, "Next: assortments", "Adds and changes"],
      ["Cabinet,Slot,SKU,Capacity\nLOBBY,A1,COLA,10\nLOBBY,A2,IMG,8\n", "Next: stock counts", "Records a count"],
      ["Cabinet,SKU,Qty\nLOBBY,COLA,7\nLOBBY,IMG,1\n", "See the fleet", "1 low"],
    ];
    for (const [file, onward, next] of files) {
      await chooseFile(page, file);
      await press(page, "Import");
      await see(page, "Imported: 2 new");
      await follow(page, onward);
      await see(page, next);
    }
    await follow(page, "LOBBY");
    await follow(page, "Device keys");
    await press(page, "New device key");
    await press(page, "Create");
    const by = await typed(page, "The new key");
    await press(page, "Done");
    await follow(page, "Stock");
    await see(page, "7 / 10");
    await shop.record("sale", "COLA", 2, { by });
    await see(page, "5 / 10");
    await follow(page, "Fleet");
    await see(page, "$7.00");
  },
  { isStocked: false },
);

scene("a driver scans a code, and does a route with the network off", async ({ shop, network, device, open }) => {
  await shop.record("restock", "COLA", 1, { cabinet: "GYM", expires_on: "2020-01-01" });
  const office = await open("/pick-list");
  await office.getByRole("checkbox", { name: "Lobby" }).check();
  await office.getByRole("checkbox", { name: "Gym" }).check();
  await press(office, "Make pick list for 2 cabinets");
  await press(office, "Hand to a driver");
  await type(office, "Driver's name", "Van 1");
  await press(office, "Show QR code");
  const pixels = await office.getByAltText("A QR code").evaluate(async (image) => {
    await image.decode();
    const canvas = new globalThis.OffscreenCanvas(400, 400).getContext("2d");
    canvas.drawImage(image, 0, 0, 400, 400);
    return [...canvas.getImageData(0, 0, 400, 400).data];
  });
  const [key] = await shop.list("keys?role=driver");
  assert.equal(Math.round((Date.parse(key.expires_at) - Date.now()) / 3_600_000), 16);

  const phone = await device(PHONE);
  let page = await phone.context.newPage();
  await page.goto(jsQR(Uint8ClampedArray.from(pixels), 400, 400).data);
  await see(page, "14 units for 2 cabinets");
  assert.match(await rowWith(page.locator(".stop").last(), "Cola").innerText(), /3 \/ 8\s+1\s+6/);
  assert.ok((await page.locator("header").boundingBox()).height < 60);
  await page.getByLabel("Loaded: Cola").check();
  await page.evaluate("navigator.serviceWorker.ready");
  const { errors, data } = await (await phone.context.newCDPSession(page)).send("Page.getAppManifest");
  assert.deepEqual([errors, JSON.parse(data).display], [[], "standalone"]);

  await page.close();
  network.cut();
  page = await phone.tab();
  await see(page, "This is the route as it was");
  assert.ok(await page.getByLabel("Loaded: Cola").isChecked());
  await follow(page, "Lobby · LOBBY");
  await type(page, "Found: Cola", "6");
  await type(page, "Added: Cola", "4");
  await shop.record("sale", "COLA", 2);
  await press(page, "Record visit");
  await see(page, "11 units for 2 cabinets");
  assert.ok(await page.getByLabel("Done: Lobby").isChecked());
  await page.reload();
  await page.getByText("Its numbers").click();
  await see(page, "Cola: found 6, added 4");
  assert.equal(await shop.balance("COLA"), 5);

  network.loseAnswer(/POST .*visits/);
  await network.mend();
  await seeNo(page, "is kept on this device");
  const restocks = await shop.list("cabinets/LOBBY/movements?kind=restock");
  assert.deepEqual([await shop.balance("COLA"), restocks.map(({ recorded_by }) => recorded_by.name)], [8, ["Van 1"]]);
});

scene("an export that is edited and imported changes what was edited", async ({ shop, open }) => {
  const page = await open("/products");
  const workbook = await download(page, "Export");
  const file = String(await download(page, "Export as CSV")).replace("Nuts,2.00", "Nuts,2.20");
  await shop.api("PATCH", "products/COLA", { price: 390 });
  await follow(page, "Import");
  await chooseFile(page, workbook);
  await see(page, "0 changed, 3 unchanged");
  assert.equal(String(workbook.subarray(0, 2)), "PK");
  await chooseFile(page, file);
  await see(rowWith(page, "NUTS"), "$2.00 → $2.20");
  await page.getByLabel("Change only what was edited").uncheck();
  await see(page, "undoes a change since the export");
  await page.getByLabel("Change only what was edited").check();
  await see(page, "1 changed");
  await press(page, "Import");
  await see(page, "Imported: 0 new, 1 changed");
  assert.deepEqual(
    (await shop.list("products")).map(({ price }) => price),
    [390, 100, 220],
  );
});

const database = Number(process.env.DATABASE_PROCESS);

scene(
  "stock is marked stale while the database is away",
  async ({ open }) => {
    const page = await open("/cabinets/LOBBY");
    await see(page, "Live");
    process.kill(database, "SIGSTOP");
    try {
      await see(page, "The server cannot reach its database");
      await page.reload();
      await see(page, "The server cannot reach its database");
      await see(page, "7 / 10");
    } finally {
      process.kill(database, "SIGCONT");
    }
    await see(page, "Live");
  },
  { skip: !database },
);
