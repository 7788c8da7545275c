// Work is not lost, and is never done in someone else's name.

import assert from "node:assert/strict";
import {
  PHONE,
  choose,
  chooseFile,
  dialog,
  eventually,
  follow,
  newTenant,
  press,
  rowWith,
  scene,
  see,
  seeNo,
  type,
  typed,
  visit,
} from "./browser.js";

const RESTOCK = "/cabinets/LOBBY/restock";

scene("two tabs type into one visit, and keep each other's unsent ones", async ({ shop, network, device }) => {
  const { tab } = await device(PHONE);
  const first = await tab(await shop.newKey("driver"), RESTOCK);
  await type(first, "Added: Cola", "1");
  const second = await tab(null, RESTOCK);
  await type(second, "Waste: Nuts", "2");
  await eventually(() => typed(first, "Waste: Nuts"), "2");
  network.cut();
  await press(first, "Record visit");
  await eventually(() => typed(second, "Added: Cola"), "");
  await type(second, "Added: Cola", "2");
  await press(second, "Record visit");
  await eventually(() => second.getByText("is kept on this device").count(), 2);
  await network.mend();
  await seeNo(second, "kept on this device");
  assert.deepEqual([await shop.balance("COLA"), await shop.balance("NUTS")], [10, 3]);
});

scene("edits to an assortment outlast a change of tab, until they are discarded", async ({ open }) => {
  const page = await open("/cabinets/LOBBY/assortment");
  await type(page, "Low at of Cola", "4");
  await follow(page, "Ledger");
  await follow(page, "Assortment");
  await see(page, "not saved yet");
  assert.equal(await typed(page, "Low at of Cola"), "4");
  await press(page, "Discard changes");
  await eventually(() => typed(page, "Low at of Cola"), "");
});

scene("the address keeps search, order, dates and chosen cabinets", async ({ open }) => {
  const page = await open("/fleet");
  await type(page, "Search cabinets", "gym");
  await choose(page, "Order", "code");
  await seeNo(page, "Lobby");
  await follow(page, "Gym");
  await page.goBack();
  assert.deepEqual(
    [await typed(page, "Search cabinets"), await page.getByLabel("Order").inputValue()],
    ["gym", "code"],
  );
  await visit(page, "/reports/losses");
  await type(page, "From", "2026-01-02");
  await page.reload();
  assert.equal(await typed(page, "From"), "2026-01-02");
  await follow(page, "Pick list");
  await page.getByRole("checkbox", { name: "Gym" }).check();
  await page.reload();
  await press(page, "Make pick list for 1 cabinet");
  await page.goBack();
  assert.ok(await page.getByRole("checkbox", { name: "Gym" }).isChecked());
});

scene("a long list stays long after an edit", async ({ shop, open }) => {
  await shop.api(
    "POST",
    "imports/products",
    `sku,name,price\n${[...Array(120).keys()].map((n) => `P${100 + n},Tea,1`).join("\n")}`,
  );
  const page = await open("/products");
  await press(page, "Show more");
  await press(rowWith(page, "P180"), "Edit");
  await type(page, "Price in USD", "3,9");
  await page.keyboard.press("Enter");
  await see(rowWith(page, "P180"), "$3.90");
  assert.equal(await page.locator("tbody tr").count(), 100);
  assert.match(await page.evaluate("document.activeElement.closest('tr').innerText"), /P180/);
});

scene("each tab goes on as whoever signed in to it", async ({ shop, device }) => {
  const [other, { tab }] = [await newTenant(), await device()];
  const signIn = async (page, key) => {
    await type(page, "API key", key);
    await page.getByLabel("Stay signed in").check();
    await press(page, "Sign in");
    await follow(page, "Products");
  };
  const [first, second] = [await tab(), await tab()];
  await signIn(first, shop.key);
  await signIn(second, other.key);
  await first.reload();
  await press(first, "New product");
  await type(first, "SKU, which cannot be changed later", "TEA");
  await type(first, "Name", "Tea");
  await type(first, "Price in USD", "1");
  await press(first, "Create");
  await see(first, "Product created");
  assert.deepEqual([(await shop.list("products?q=tea")).length, (await other.list("products")).length], [1, 0]);
  const third = await tab();
  await press(third, "Sign out");
  await see(second, "You have signed out in another tab");
  await see(first, shop.name);
});

scene("an unsent visit waits for its own driver, or is taken over knowingly", async ({ shop, network, device }) => {
  const page = await (await device(PHONE)).tab(await shop.newKey("driver", "Van 1"), RESTOCK);
  await type(page, "Added: Cola", "1");
  network.cut();
  await press(page, "Record visit");
  await see(page, "Stale");
  await press(page, "Menu");
  await press(page, "Sign out");
  await press(dialog(page), "Sign out");
  await network.mend();
  await type(page, "API key", await shop.newKey("driver", "Van 2"));
  await press(page, "Sign in");
  await see(page, "by Van 1, is still on this device");
  await see(page, "Lobby");
  assert.equal(await shop.balance("COLA"), 7);
  await press(page, "Send it in my name");
  await seeNo(page, "still on this device");
  const told = async () =>
    (await shop.list("cabinets/LOBBY/movements?kind=restock")).map((it) => [it.recorded_by.name, it.note]);
  await eventually(told, [["Van 2", "Typed by Van 1."]]);
});

scene(
  "what was typed under a key that has gone is found by the next, and taken over",
  async ({ shop, network, device }) => {
    const page = await (await device(PHONE)).tab(await shop.newKey("driver", "Monday"), RESTOCK);
    await type(page, "Added: Cola", "1");
    await shop.api("DELETE", `keys/${(await shop.list("keys?role=driver"))[0].id}`);
    await page.reload();
    await see(page, "Your key has been revoked");
    await type(page, "API key", `${network.address}#key=${await shop.newKey("driver", "Tuesday")}/pick-list/GYM`);
    await press(page, "Sign in");
    await see(page, "6 units for 1 cabinet");
    await see(page, "A visit by Monday to LOBBY is typed");
    await follow(page, "Finish it");
    await press(page, "Take it over");
    await eventually(() => typed(page, "Added: Cola"), "1");
    await press(page, "Record visit");
    await see(page, "Visit recorded");
    assert.equal((await shop.list("cabinets/LOBBY/movements?kind=restock"))[0].note, "Typed by Monday.");
  },
);

scene("a visit that the first release kept can still be sent", async ({ shop, open }) => {
  const page = await open("/fleet");
  await see(page, "Lobby");
  const batch = [
    {
      id: "visit-1-restock",
      kind: "restock",
      occurred_at: new Date().toISOString(),
      lines: [{ sku: "COLA", quantity: 2 }],
    },
  ];
  await page.evaluate(
    ([name, batch]) => localStorage.setItem(name, batch),
    [`stockade.visit\n${shop.name}\nLOBBY`, JSON.stringify(batch)],
  );
  await page.reload();
  await press(page, "Send it in my name");
  await eventually(() => shop.balance("COLA"), 9);
});

scene("the key that was typed last is the one that counts", async ({ shop, network, device }) => {
  const other = await newTenant();
  const page = await (await device()).tab();
  await type(page, "API key", other.key);
  network.cut();
  await press(page, "Sign in");
  await see(page, "cannot be reached");
  await network.mend();
  const release = network.holdAnswer(/v1\/settings/);
  await press(page, "Sign in");
  await release.arrived;
  await visit(page, `key=${shop.key}`);
  await see(page, "Lobby");
  const [late] = await Promise.all([page.waitForResponse(/v1\/settings/), release()]);
  await late.finished();
  await follow(page, "Products");
  await see(page, "Cola");
  await page.reload();
  await see(page, "Cola");
});

scene("a file that is refused leaves nothing of the one before to import", async ({ open }) => {
  const page = await open("/import");
  await chooseFile(page, "sku,price\nCOLA,9\n");
  await see(page, "1 changed");
  await page.getByLabel("File", { exact: true }).evaluate((picker) => {
    const files = new globalThis.DataTransfer();
    files.items.add(new File([new Uint8Array((128 << 20) + 1)], "large.csv"));
    picker.files = files.files;
    picker.dispatchEvent(new Event("change"));
  });
  await see(page, "over the limit of 128 MiB");
  await choose(page, "Decimal mark", "comma");
  await page.evaluate("fetch('healthz')");
  assert.equal(await page.locator("main form, main progress").count(), 0);
});
