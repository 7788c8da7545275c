// An answer that is slow, lost or a refusal does not mislead, and is in people's words.

import assert from "node:assert/strict";
import {
  PHONE,
  chooseFile,
  dialog,
  eventually,
  follow,
  press,
  rowWith,
  scene,
  see,
  seeNo,
  type,
  typed,
  visit,
} from "./browser.js";

async function afterALostAnswer(network, scope, action, meanwhile) {
  network.loseAnswer(/^(POST|PATCH|PUT|DELETE) /);
  await press(scope, action);
  await see(scope, "No answer came");
  await meanwhile?.();
  await press(scope, action);
}

scene("trying again after a lost answer finishes the work, once", async ({ shop, network, open }) => {
  const page = await open("/products");
  await press(rowWith(page, "COLA"), "Edit");
  await type(page, "Price in USD", "4");
  await afterALostAnswer(network, page, "Save", () => type(page, "Cost in USD", "2"));
  await see(rowWith(page, "COLA"), "$2.00");

  await visit(page, "/fleet");
  await press(page, "New cabinet");
  await type(page, "Code, which cannot be changed later", "park");
  await type(page, "Name", "Park");
  await type(page, "Tags, with commas between", "west, east");
  await afterALostAnswer(network, page, "Create");
  await type(page, "Add a product", "nuts");
  await press(page, "Nuts · NUTS");
  await type(page, "Slots of Nuts", "b1:4 B2:2; B3:3");
  await afterALostAnswer(network, page, "Save assortment");
  await see(page, "Assortment saved");
  await press(page, "Delete");
  await afterALostAnswer(network, dialog(page), "Delete");
  await see(page, "Deleted PARK");

  await follow(page, "Keys");
  await press(page, "New key");
  await type(page, "Name", "Books");
  await afterALostAnswer(network, page, "Create");
  const key = await typed(page, "The new key");
  await press(page, "Done");
  assert.equal((await shop.list("keys?role=viewer")).length, 1);
  await see(await open("", key), "Books");

  await shop.record("sale", "COLA", 2);
  await visit(page, "/cabinets/LOBBY/ledger");
  await press(rowWith(page, "Sale"), "Void");
  await see(dialog(page), "Cola − 2");
  await afterALostAnswer(network, dialog(page), "Void");
  await see(rowWith(page, "Sale"), "Voided");
  assert.equal(await shop.balance("COLA"), 7);
});

scene("someone else's edit is still told from one's own", async ({ shop, network, open }) => {
  const page = await open("/products");
  await press(rowWith(page, "COLA"), "Edit");
  await type(page, "Price in USD", "4");
  await afterALostAnswer(network, page, "Save", () => shop.api("PATCH", "products/COLA", { price: 500 }));
  await see(page, "Someone else changed this");
  await press(page, "Load their version");
  await eventually(() => typed(page, "Price in USD"), "5.00");
});

scene(
  "a slow save shows that it is under way, cannot be cancelled, and pulls nobody back",
  async ({ network, open }) => {
    const page = await open("/products");
    await see(page, "Cola");
    await visit(page, "/cabinets/GYM");
    await press(page, "Delete");
    const release = network.holdRequest(/^DELETE/);
    await press(dialog(page), "Delete");
    await see(dialog(page), "Working…");
    await press(page, "Cancel");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    await see(dialog(page), "Working…");
    await page.goBack();
    await see(page, "Nuts");
    release();
    await see(page, "Deleted GYM");
    assert.match(page.url(), /#\/products$/);
  },
);

scene("a key whose answer comes after the user has left is still shown", async ({ network, open }) => {
  const page = await open("/products");
  await follow(page, "Keys");
  await press(page, "New key");
  const release = network.holdAnswer(/^POST .*keys/);
  await press(page, "Create");
  await release.arrived;
  await page.goBack();
  await see(page, "Nuts");
  release();
  assert.match(await typed(page, "The new key"), /^stk_/);
});

scene("a refused visit says why, and can be corrected or discarded", async ({ shop, open }) => {
  const page = await open("/cabinets/GYM/restock", await shop.newKey("driver"), PHONE);
  await type(page, "Added: Cola", "3");
  await shop.api("DELETE", "cabinets/GYM");
  await press(page, "Record visit");
  await press(page, "Yes, record visit");
  await see(page, "was refused, and is not recorded. There is no cabinet GYM");
  await shop.api("POST", "cabinets", { code: "GYM", name: "Gym" });
  await press(page, "Correct it");
  assert.equal(await typed(page, "Added: Cola"), "3");
  await shop.api("DELETE", "cabinets/GYM");
  await press(page, "Record visit");
  await press(page, "Yes, record visit");
  await see(page, "It may have been deleted");
  await press(page, "Discard");
  await press(dialog(page), "Discard");
  await seeNo(page, "was refused");
});

scene("an error names the product and marks the field", async ({ open }) => {
  const page = await open("/cabinets/LOBBY/assortment");
  const expectAt = async (label, text, cause) => {
    await type(page, label, text);
    await press(page, "Save assortment");
    await see(page, `${label}: ${cause}`);
    assert.equal(await page.locator("[aria-invalid]:focus").getAttribute("aria-label"), label);
    await type(page, label, "");
  };
  await expectAt("Low at of Nuts", "6", "is above the capacity of 5");
  await expectAt("Price of Cola", "20000000", "must be at most $10,000,000.00");
  await expectAt("Slots of Nuts", "A1:5", "A1 is listed twice");

  await follow(page, "Import");
  const files = [
    ["sku,price", "The file has only one line"],
    ["sku,price\nCOLA,20000000\n", "must be at most $10,000,000.00"],
    ["sku,name,price\nCOLA\u200b,Cola,1\n", "tick “Allow codes"],
    ['sku,price\nCOLA,"1,234"\n', "choose the decimal mark"],
    ["x,price\nCOLA,1\n", "under “Which column holds what”"],
  ];
  for (const [file, words] of files) {
    await chooseFile(page, file);
    await see(page, words);
    assert.doesNotMatch(await page.locator("main").innerText(), /curl|map=|=true|minor units|`/);
    assert.equal(await page.locator("main form").count(), 0);
  }
});
