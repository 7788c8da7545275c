// An operator's day, from an empty tenant to an export. Each step builds on the one before.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { adminKey, api, launch, open } from "./browser.js";

const HOSTILE = "<img src=x onerror=alert(1)>";
const PHONE = { width: 375, height: 700 };

const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
const see = (scope, text) => scope.getByText(text).first().waitFor();
const seeBar = (page, name) => page.getByRole("img", { name, exact: true }).waitFor();
const rowWith = (page, hasText) => page.getByRole("row").filter({ hasText }).first();
const choose = (page, text, encoding) =>
  page
    .getByLabel("CSV file")
    .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from(text, encoding) });
const quantities = async () => (await api("GET", "cabinets/LOBBY/stock")).items.map((item) => item.quantity);

async function importFile(page, text, outcome) {
  await choose(page, text);
  await press(page, "Import");
  await see(page, `Imported: ${outcome}`);
}

test("an operator's day", async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  const complaints = [];
  let hasFailed = false;
  const page = await open(browser, adminKey, complaints);

  /** Chromium logs each failed request, so a step names the failures that it provokes. */
  const step = (name, work, provoked = []) =>
    t.test(name, { skip: hasFailed }, async () => {
      hasFailed = true;
      await work();
      assert.equal(await page.locator("main img").count(), 0);
      assert.deepEqual(
        complaints.splice(0).map((line) => provoked.find((word) => line.includes(word)) ?? line),
        provoked,
      );
      hasFailed = false;
    });

  await step("imports products, a planogram and opening stock", async () => {
    await follow(page, "Import products and a planogram");
    assert.ok(!page.url().includes(adminKey));
    await importFile(page, `SKU;Name;Price\ncola;Cola;3,50\nIMG;${HOSTILE};2\nSUM;=1+1;1\n`, "3 new");
    await follow(page, "Next: planogram");
    await see(page, "Replaces the assortment");
    await importFile(page, "Cabinet,Slot,SKU,Capacity\nLOBBY,A1,COLA,10\nLOBBY,A2,IMG,8\nLOBBY,A3,SUM,6\n", "3 new");
    await follow(page, "Next: stock counts");
    await see(page, "Records a count");
    await importFile(page, "Cabinet,SKU,Qty\nLOBBY,COLA,7\nLOBBY,IMG,1\nLOBBY,SUM,4\n", "3 new");
    await follow(page, "See the fleet");
    await see(rowWith(page, "LOBBY"), "1 low");
  });

  await step("makes a device key, whose sale appears live", async () => {
    await follow(page, "LOBBY");
    await follow(page, "Device keys");
    await press(page, "New device key");
    await press(page, "Create");
    const key = await page.getByLabel("The new key").inputValue();
    await press(page, "Done");
    await follow(page, "Stock");
    await seeBar(page, "7 of 10");
    await see(page, HOSTILE);
    await api(
      "POST",
      "cabinets/LOBBY/movements",
      { id: "s1", kind: "sale", lines: [{ sku: "COLA", quantity: 2 }] },
      key,
    );
    await seeBar(page, "5 of 10");
    await follow(page, "Fleet");
    await see(page, "$7.00");
  });

  await step("makes the pick list", async () => {
    await follow(page, "Pick list");
    await page.getByRole("checkbox").check();
    await press(page, "Make pick list for 1 cabinet");
    await see(page, "14 units for 1 cabinet");
    assert.match(await rowWith(page, HOSTILE).innerText(), /\b7\b/);
  });

  await step("restocks on a phone, pressing the button twice", async () => {
    const phone = await open(browser, (await api("POST", "keys", { role: "staff" })).key, complaints, PHONE);
    await follow(phone, "LOBBY");
    await follow(phone, "Restock");
    await phone.getByLabel("Found: Cola").fill("4");
    await phone.reload();
    await press(phone, "Fill all");
    await phone.getByLabel("Found: Cola").press("Enter");
    await phone.keyboard.type("1");
    assert.equal(await phone.getByLabel("Added: Cola").inputValue(), "7");
    assert.equal(await phone.evaluate("document.documentElement.scrollWidth"), PHONE.width);
    await phone.getByRole("button", { name: "Record visit" }).dblclick();
    await seeBar(phone, "10 of 10");
    assert.deepEqual(await quantities(), [10, 8, 6]);
    await phone.close();
  });

  await step("exports, with formulas kept as text", async () => {
    await follow(page, "Products");
    await see(page, HOSTILE);
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
    assert.match(await readFile(await download.path(), "utf8"), /^\ufeffsku,name.*\r\nSUM,'=1\+1,1\.00,/s);
  });

  const editAfterSomeoneElse = async () => {
    await press(rowWith(page, "COLA"), "Edit");
    await page.getByLabel("Price in USD").fill("3,9");
    await api("PATCH", "products/COLA", { name: "Cola Zero" });
    await press(page, "Save");
    await see(page, "Someone else changed this");
    await press(page, "Load their version");
    await page.getByText("Someone else changed this").waitFor({ state: "detached" });
    assert.equal(await page.getByLabel("Name").inputValue(), "Cola Zero");
    await page.getByLabel("Price in USD").fill("3,9");
    await page.keyboard.press("Enter");
    await see(rowWith(page, "Cola Zero"), "$3.90");
  };
  await step("is told when someone else edited first", editAfterSomeoneElse, ["412"]);

  const mendAnImport = async () => {
    await follow(page, "Import");
    await choose(page, "REF;Name;Price\nTEA;Thé;2\nBAD;Bad;soon\n", "latin1");
    await see(page, "choose its encoding");
    await page.getByLabel("Encoding").selectOption("windows-1252");
    await page.getByRole("combobox", { name: "sku" }).selectOption("REF");
    await see(rowWith(page, "Row 3"), "is not a price");
    await page.getByLabel("Skip the bad rows").check();
    await press(page, "Import");
    await see(page, "Imported: 1 new");
    assert.equal((await api("GET", "products/TEA")).name, "Thé");
  };
  await step("chooses an encoding, maps a column and skips a row", mendAnImport, ["422", "422"]);

  await step("edits the assortment, and voids a sale", async () => {
    await follow(page, "Fleet");
    await follow(page, "LOBBY");
    await follow(page, "Assortment");
    await page.getByLabel("Add a product").fill("thé");
    await press(page, "Thé · TEA");
    await page.getByLabel("Slots of TEA").fill("b1:4 B2:2; B3:3");
    await press(rowWith(page, "SUM"), "Remove");
    await press(page, "Save assortment");
    await see(page, "Assortment saved");
    assert.equal((await api("GET", "cabinets/LOBBY/stock/TEA")).capacity, 9);
    await follow(page, "Ledger");
    await press(rowWith(page, "Sale"), "Void");
    await press(page.getByRole("dialog"), "Void");
    await see(rowWith(page, "Sale"), "Voided");
  });

  const resendAVisit = async () => {
    await follow(page, "Restock");
    await page.getByLabel("Added: Thé").fill("3");
    await page.route("**/batch", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(page, "Record visit");
    await see(page, "has not confirmed your visit");
    await follow(page, "Fleet");
    await page.reload();
    await follow(page, "Send it");
    await press(page, "Send again");
    await seeBar(page, "3 of 9");
  };
  await step("sends a visit again after its answer was lost", resendAVisit, ["ERR_FAILED"]);

  await step("sees stale stock marked", async () => {
    await follow(page, "Ledger");
    const asStale = async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, headers: { ...response.headers(), "x-cache": "stale", age: "42" } });
    };
    await page.route("**/stock?wait=*", asStale, { times: 1 });
    await follow(page, "Stock");
    await see(page, "42 seconds ago");
    await see(page, "Live");
  });

  await step("reads the reports, and settles a discrepancy", async () => {
    await follow(page, "Reports");
    await see(page, "Nothing is low");
    await follow(page, "Silent cabinets");
    await follow(page, "Sales");
    await see(page, "No sales in this period");
    await follow(page, "Discrepancies");
    await press(rowWith(page, "=1+1"), "Count");
    await page.getByLabel("Units found").fill("0");
    await press(page, "Record count");
    await see(page, "The books add up");
  });

  await step("a viewer is offered nothing that it may not do", async () => {
    const viewer = await open(browser, (await api("POST", "keys", { role: "viewer" })).key, complaints);
    const stops = [
      ["LOBBY", "3 / 9"],
      ["Ledger", "Voided"],
      ["Assortment", "B1:4"],
      ["Products", "Cola Zero"],
      ["Fleet", "LOBBY"],
    ];
    for (const [link, loaded] of stops) {
      await follow(viewer, link);
      await see(viewer, loaded);
      const offered = await viewer.locator("a, button").allInnerTexts();
      assert.deepEqual(
        offered.filter((label) => /New|Edit|Delete|Void|Save|Restock|Import|keys/i.test(label)),
        [],
      );
    }
    await press(viewer, "Sign out");
    await viewer.getByLabel("API key").fill(adminKey);
    await viewer.keyboard.press("Enter");
    await follow(viewer, "Keys");
    await see(viewer, "which you are using");
  });
});
