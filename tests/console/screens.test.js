// The books, groups, activity and webhooks, and finding things in them.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import {
  DESKTOP,
  choose,
  chooseFile,
  dialog,
  download,
  eventually,
  follow,
  press,
  rowWith,
  scene,
  see,
  type,
  typed,
} from "./browser.js";

const firstCells = (page) => page.locator("tbody tr td:first-child small").allInnerTexts();

scene(
  "losses, stock value and expiring goods are shown, searched, ordered, counted and exported",
  async ({ shop, open }) => {
    await shop.record("count", "COLA", 4);
    await shop.record("waste", "NUTS", 4);
    await shop.record("restock", "NUTS", 3, { expires_on: "2020-01-01" });
    const page = await open("/reports/losses");
    await see(page, "2 rows");
    await see(page.getByRole("figure"), "$3.00");
    assert.deepEqual(await firstCells(page), ["COLA", "NUTS"]);
    await choose(page, "Order", "waste");
    await eventually(() => firstCells(page), ["NUTS", "COLA"]);
    await type(page, "Search these rows", "CÓLA");
    await see(page, /^1 row$/);
    assert.match(String(await download(page, "Export as CSV")), /COLA,Cola,3,0,0,3.00/);

    await type(page, "Search these rows", "");
    await follow(page, "Stock value");
    await see(page.locator(".card", { hasText: "At cost" }).first(), "$8.00");
    await see(page, "leave out 1 unit");
    await choose(page, "Tag", "SOUTH");
    await eventually(() => firstCells(page), ["GYM"]);
    await page.getByLabel("At the end of").fill("2020-01-01");
    await see(page, "The cabinets hold nothing");
    await follow(page, "Expiring");
    await see(page, "Nothing expires by then");
    await choose(page, "Tag", "NORTH");
    await see(rowWith(page, "Nuts"), "Past");
  },
);

scene("a report of many pages is ordered as a whole", async ({ shop, open }) => {
  const rows = [...Array(1_200).keys()].map((n) => `C${1000 + n},COLA,${n === 1_199 ? 99 : 1}`).join("\n");
  await shop.api("POST", "imports/assortments", `cabinet,sku,capacity\n${rows}`);
  await shop.api("POST", "imports/counts", `cabinet,sku,qty\n${rows}`);
  const page = await open("/reports/stock-value");
  await see(page, /^1,202 rows$/);
  assert.deepEqual((await firstCells(page)).slice(0, 2), ["C2199", "LOBBY"]);
});

scene("a layout is copied to a tag after a preview, and a product is deleted everywhere", async ({ shop, open }) => {
  const page = await open("/cabinets/LOBBY/assortment");
  await press(page, "Copy to other cabinets");
  await page.getByLabel("SOUTH").check();
  await press(page, "Preview");
  await see(rowWith(dialog(page), "GYM · COLA"), "8 → 10");
  assert.equal((await shop.list("cabinets/GYM/assortment")).length, 1);
  await press(page, "Copy");
  await see(page, "Copied: 2 new, 1 changed");

  await follow(page, "Products");
  await follow(page, "Nuts");
  await see(page, "2 rows");
  await press(page, "Delete");
  await see(dialog(page), "5 units");
  await page.getByLabel("Take it out of the assortment of 2 cabinets").check();
  await press(dialog(page), "Delete");
  await see(page, "Product deleted");
  assert.deepEqual(
    (await shop.list("cabinets/GYM/assortment")).map(({ sku }) => sku),
    ["COLA", "IMG"],
  );
});

scene("the ledger and the activity are searched by product, date, id and type", async ({ shop, open }) => {
  const by = await shop.newKey("staff", "Depot");
  const { id } = await shop.record("sale", "NUTS", 1, { by });
  await shop.api("POST", "cabinets/LOBBY/visits", { id: "round 1", lines: [{ sku: "COLA", found: 6, added: 2 }] });
  const page = await open("/cabinets/LOBBY/ledger");
  const rows = () => page.locator("tbody tr").count();
  await eventually(rows, 4);
  for (const [wanted, count] of [
    ["round 1", 2],
    [id, 1],
    ["", 4],
  ]) {
    await type(page, "Exact id", wanted);
    await eventually(rows, count);
  }
  await type(page, "Any product", "nut");
  await press(page, "Nuts · NUTS");
  await eventually(rows, 2);
  await type(page, "To", "2020-01-01");
  await see(page, "No movement matches");

  await page.locator("main").getByRole("link", { name: "Activity" }).click();
  await see(rowWith(page, "Depot"), "Nuts");
  await shop.api("PATCH", "products/COLA", { price: 390 });
  await press(page, "Cabinet: LOBBY. Show all");
  await choose(page, "Type", "product.updated");
  await eventually(rows, 1);
  await see(page, "3.50 USD to 3.90 USD");
});

scene("a webhook is added, tested, seen to fail, and rotated", async ({ shop, open }) => {
  let status = 204;
  const receiver = createServer((_, answer) => answer.writeHead(status, { connection: "close" }).end()).unref();
  await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve));
  const page = await open("/webhooks");
  await press(page, "New webhook");
  await type(page, "Address", `http://127.0.0.1:${receiver.address().port}/`);
  await page.getByLabel("Sold out").check();
  await press(page, "Create");
  const secret = await typed(page, "The signing secret");
  await press(page, "Done");
  await press(page, "Test");
  await see(page, "answered 204");
  await press(page, "Close");
  status = 500;
  await shop.record("sale", "IMG", 1);
  await see(page, "Failing");
  await see(page.locator("tbody p"), "500");
  await press(page, "Rotate");
  await press(dialog(page), "Rotate");
  assert.notEqual(await typed(page, "The signing secret"), secret);
  await press(page, "Done");
  await press(page, "Delete");
  await press(dialog(page), "Delete");
  await see(page, "No webhooks yet");
});

scene("a chat webhook is added, and its format is changed", async ({ shop, open }) => {
  const format = async () => (await shop.api("GET", "webhooks")).items[0]?.format;
  const page = await open("/webhooks");
  await press(page, "New webhook");
  await type(page, "Address", "http://127.0.0.1:9/never-sent-to");
  await choose(page, "Format", "chat");
  await page.getByLabel("Sold out").check();
  await press(page, "Create");
  await see(page, "as chat messages");
  assert.equal(await format(), "chat");
  await press(page, "Edit");
  assert.equal(await page.getByRole("combobox", { name: "Format" }).inputValue(), "chat");
  await choose(page, "Format", "event");
  await press(page, "Save");
  await eventually(format, "event");
});

scene("a new SKU that looks like a stored one is created only if that is meant", async ({ shop, open }) => {
  await shop.api("POST", "products", { sku: "00731", name: "Tea", price: 100 });
  const page = await open("/products");
  await press(page, "New product");
  await type(page, "SKU, which cannot be changed later", "731");
  await type(page, "Name", "Other tea");
  await dialog(page).getByLabel("Price in").fill("2");
  await press(page, "Create");
  await see(dialog(page), "looks like the stored “00731”");
  await page.getByLabel("Allow codes that look like stored ones").check();
  await press(page, "Create");
  await see(page, "Product created");
  assert.equal((await shop.api("GET", "products?q=other")).items[0].sku, "731");
});

scene("an import's encoding and columns are chosen, and remembered", async ({ shop, open }) => {
  const page = await open("/import");
  await chooseFile(page, "Tunnus;Name;Price\nTEA;Thé;2\nBAD;Bad;soon\n", "latin1");
  await see(page, "choose its encoding");
  await choose(page, "Encoding", "windows-1252");
  await choose(page, "SKU", "Tunnus");
  await see(rowWith(page, "Row 3"), "is not a price");
  await page.getByLabel("Skip the bad rows").check();
  await press(page, "Import");
  await see(page.locator(".notice.warn"), "Imported: 1 new");
  assert.equal((await shop.api("GET", "products/TEA")).name, "Thé");
  await page.reload();
  await chooseFile(page, "Tunnus;Name;Price\nTEA;Tea;3\n");
  await see(page, "$2.00 → $3.00");
});

scene("assortments are merged unless they are to replace, and nothing hides what that removes", async ({ open }) => {
  const page = await open("/import/assortments");
  await chooseFile(page, "cabinet,sku,capacity\nLOBBY,COLA,10\n");
  await see(page, "0 changed, 1 unchanged.");
  await choose(page, "Cabinets' assortments", "replace");
  await see(page, "LOBBY loses NUTS");
  const [warning, action] = await Promise.all([
    page.getByText("2 taken out of cabinets").boundingBox(),
    page.locator("form > .actions").boundingBox(),
  ]);
  assert.ok(warning.y + warning.height < Math.min(action.y, DESKTOP.height));
});
