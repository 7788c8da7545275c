// What a form or a preview shows is what gets stored, and what a report shows is what it says.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { crc32 } from "node:zlib";
import {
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
  seeNo,
  type,
  visit,
} from "./browser.js";

/** An archive whose parts are stored as they are. */
function zip(parts) {
  const [bodies, directory] = [[], []];
  const numbers = (size, ...values) => values.map((value) => Buffer.from(Uint32Array.of(value).buffer, 0, size));
  for (const [name, text] of Object.entries(parts)) {
    const sizes = numbers(4, 0, crc32(text), text.length, text.length);
    const entry = [...numbers(2, 20, 0, 0), ...sizes, ...numbers(2, name.length, 0)];
    const offset = Buffer.concat(bodies).length;
    directory.push(...numbers(4, 0x02014b50), ...numbers(2, 20), ...entry, ...numbers(2, 0, 0, 0));
    directory.push(...numbers(4, 0, offset), Buffer.from(name));
    bodies.push(...numbers(4, 0x04034b50), ...entry, Buffer.from(name + text));
  }
  const [files, listing, count] = [Buffer.concat(bodies), Buffer.concat(directory), Object.keys(parts).length];
  const end = [...numbers(4, 0x06054b50, 0), ...numbers(2, count, count), ...numbers(4, listing.length, files.length)];
  return Buffer.concat([files, listing, ...end, ...numbers(2, 0)]);
}

/** Each sheet is its attributes, and the attributes of the row that prices Cola. */
function workbook(sheets) {
  const kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const each = (line) => sheets.map(line).join("");
  const row = (cells, attributes = "") =>
    `<row ${attributes}>${cells.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("")}</row>`;
  const link = (id, type, target) => `<Relationship Id="${id}" Type="${kind}/${type}" Target="${target}"/>`;
  const parts = sheets.map(({ price, ofRow }, n) => [
    `xl/worksheets/${n}.xml`,
    `<worksheet><sheetData>${row(["sku", "price"])}${row(["COLA", price], ofRow)}</sheetData></worksheet>`,
  ]);
  return zip({
    "_rels/.rels": `<Relationships>${link("w", "officeDocument", "xl/workbook.xml")}</Relationships>`,
    "xl/workbook.xml": `<workbook xmlns:r="${kind}"><sheets>${each((it, n) => `<sheet ${it.ofSheet} r:id="s${n}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${each((_, n) => link(`s${n}`, "worksheet", `worksheets/${n}.xml`))}</Relationships>`,
    ...Object.fromEntries(parts),
  });
}

scene("a workbook's hidden last sheet is not read, and its hidden rows are asked about", async ({ shop, open }) => {
  const page = await open("/import");
  const old = { ofSheet: 'name="Old" state="hidden"', price: "0.90" };
  await chooseFile(page, workbook([{ ofSheet: 'name="New"', price: "1.30", ofRow: 'hidden="1"' }, old]));
  await see(page, "Say what to do under “Hidden rows”");
  await choose(page, "Hidden rows", "read");
  await press(page, "Import");
  await see(page, "Imported");
  assert.equal((await shop.api("GET", "products/COLA")).price, 130);
});

scene("what was chosen for one file does not shape the next unseen", async ({ open }) => {
  const page = await open("/import");
  await chooseFile(page, "Tunnus;name;price\nCOLA;Colä;1.50\n", "latin1");
  await choose(page, "Encoding", "windows-1252");
  await choose(page, "SKU", "Tunnus");
  await choose(page, "Price", "Leave it out");
  await choose(page, "Decimal mark", "comma");
  await see(page, "Cola → Colä");
  await chooseFile(page, "Tunnus;name;price\nCOLA;Colé;1.50\n");
  await see(page, "Cola → Colé");
  await see(page, "$3.50 → $1.50");
  await see(page, "As you chose for an earlier file: SKU from “Tunnus”");
  assert.match(String(await download(page, "Download a template")), /^\ufeffsku,name,price,/);
});

scene("a count is stored as it was previewed, after a send that never arrived", async ({ shop, network, open }) => {
  const page = await open("/import/counts");
  const file = { name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("cabinet,sku,qty\nLOBBY,COLA,9\n") };
  await page.getByLabel("File", { exact: true }).setInputFiles(file);
  await see(page, "7 → 9");
  network.cut();
  await press(page, "Import");
  await see(page, "No answer came");
  await network.mend();
  await shop.record("sale", "COLA", 2);
  await choose(page, "Decimal mark", "point");
  await see(page, "5 → 9");
  await press(page, "Import");
  await see(page, "Imported");
  assert.equal(await shop.balance("COLA"), 9);
});

scene("settings store a value that is changed back, and spare a colleague's", async ({ shop, open }) => {
  const page = await open("/fleet");
  await press(page, "Use Europe/Berlin");
  await seeNo(page, "Which time zone");
  await follow(page, "Settings");
  const save = async (minutes, expected) => {
    await type(page, "Minutes until a cabinet is silent", minutes);
    const form = await page.locator("main form").elementHandle();
    await press(page, "Save settings");
    await form.waitForElementState("hidden");
    assert.deepEqual(await shop.api("GET", "settings"), expected);
    await see(page, "Minutes until");
  };
  await save("30", { timezone: "Europe/Berlin", silent_after_secs: 1800 });
  await shop.api("PATCH", "settings", { timezone: "Asia/Tokyo" });
  await save("60", { timezone: "Asia/Tokyo", silent_after_secs: 3600 });
  await shop.api("PATCH", "settings", { silent_after_secs: 120 });
  await type(page, "Minutes until a cabinet is silent", "5");
  await press(page, "Save settings");
  await see(page, "Someone else changed this");
  assert.equal((await shop.api("GET", "settings")).silent_after_secs, 120);
});

scene("Settle leaves a driver's newer restock alone", async ({ shop, open }) => {
  await shop.record("sale", "COLA", 9);
  const page = await open("/reports/discrepancies");
  await press(page, "Settle");
  await type(page, "Units found", "0");
  await shop.api("POST", "cabinets/LOBBY/visits", { id: "v", lines: [{ sku: "COLA", found: 0, added: 10 }] });
  await press(page, "Record count");
  await see(dialog(page), "nothing was recorded");
  assert.equal(await shop.balance("COLA"), 10);
});

scene("a report's figures cover all its rows, and a chart says what it leaves out", async ({ shop, open }) => {
  const rows = [...Array(10_100).keys()].map((n) => `C${n},COLA,1`).join("\n");
  await shop.api("POST", "imports/assortments", `cabinet,sku,capacity\n${rows}`);
  await shop.api("POST", "imports/counts", `cabinet,sku,qty\n${rows}`);
  const page = await open("/reports/stock-value");
  await see(page.locator(".card", { hasText: "Units" }).first(), "10,115");
  await see(page.getByRole("figure"), "the first 8 of 10,102");
  await type(page, "Search these rows", "c10099");
  await see(page, /^1 row$/);
});

scene("a cabinet's report has no other's money, and an export has what the screen has", async ({ shop, device }) => {
  await shop.api("PATCH", "cabinets/GYM", { tags: ["north"] });
  await shop.record("sale", "COLA", 1);
  await shop.record("sale", "COLA", 1, { cabinet: "GYM" });
  const { context, tab } = await device();
  const page = await tab(shop.key, "/reports/sales?tag=NORTH&cabinet=LOBBY");
  await see(page.getByRole("figure"), /^\$3\.50$/);
  const shownTo = await page.getByLabel("To", { exact: true }).inputValue();
  await context.clock.setSystemTime(Date.now() + 86_400_000);
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, "Export as CSV")]);
  assert.match(file.suggestedFilename(), new RegExp(`^sales-.*-to-${shownTo}.csv$`));

  await visit(page, "/fleet?q=gym");
  assert.doesNotMatch(String(await download(page, "Export stock as CSV")), /LOBBY/);
  await shop.api("DELETE", "cabinets/GYM");
  await visit(page, "/reports/sales");
  await type(page, "Any cabinet", "gym");
  await press(page, "Gym · GYM · deleted");
  await see(page.getByRole("figure"), /^\$4\.00$/);
});

scene("activity shows every change of an edit", async ({ shop, open }) => {
  await shop.api("PATCH", "products/COLA", { name: "Coke", price: 1, barcode: "1", category: "Cold", unit_cost: 33 });
  const page = await open("/activity?type=product.updated");
  await page.getByText("All changes").click();
  await see(rowWith(page, "Coke"), "$1.00 → $0.33");
});

scene("a slow test of a webhook shows its result, and a failed one is not called working", async ({ shop, open }) => {
  const waiting = [];
  let isBroken = false;
  const receiver = createServer((_, answer) => (isBroken ? waiting.push(answer) : answer.end())).unref();
  await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve));
  await shop.api("POST", "webhooks", { url: `http://127.0.0.1:${receiver.address().port}/`, types: ["stock.out"] });
  await shop.record("sale", "IMG", 1);
  const page = await open("/webhooks");
  await see(page, "Working");
  isBroken = true;
  await press(page, "Test");
  await eventually(() => waiting.length, 1);
  // The list is drawn again meanwhile.
  await shop.api("PATCH", `webhooks/${(await shop.list("webhooks"))[0].id}`, { format: "chat" });
  await see(page, "as chat messages");
  waiting[0].writeHead(500).end();
  await see(dialog(page), "The test failed");
  await see(page.locator("tbody"), "Test failed");
  receiver.closeAllConnections();
});
