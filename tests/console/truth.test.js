// What the screens say is so.

import assert from "node:assert/strict";
import {
  PHONE,
  PLAIN_HOST,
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
  visit,
} from "./browser.js";

const names = (page) => page.locator("tbody tr td:first-child a").allInnerTexts();

scene("the export of sales is what the screen shows", async ({ shop, open }) => {
  const sale = (id, occurred_at) =>
    shop.api("POST", "cabinets/LOBBY/movements", {
      id,
      kind: "sale",
      occurred_at,
      lines: [{ sku: "COLA", quantity: 1 }],
    });
  await Promise.all([
    sale("a", "2026-03-01T17:00:00Z"),
    sale("b", "2026-03-02T01:00:00Z"),
    sale("c", "2026-03-02T17:00:00Z"),
  ]);
  await shop.api("POST", "cabinets/LOBBY/movements", { id: "v", kind: "void", voids: "b" });
  const page = await open("/settings");
  await choose(page, "Time zone", "Asia/Shanghai");
  await press(page, "Save settings");
  await see(page, "Settings saved");
  await visit(page, "/reports/sales?from=2026-03-02&to=2026-03-02");
  await see(page, "Days are those of Asia/Shanghai");
  await see(rowWith(page, "Cola"), "$3.50");
  assert.match(String(await download(page, "Export as CSV")), /revenue\r\nCOLA,Cola,1,3.50\r\n$/);
  await shop.api("PATCH", "settings", { timezone: "Europe/Paris" });
  await visit(page, "/reports/sales");
  await see(page, "Days are those of Europe/Paris");
});

scene("a silent cabinet comes first and is not called fine, and the fleet refreshes", async ({ shop, device }) => {
  await shop.record("restock", "COLA", 6, { cabinet: "GYM" });
  await shop.record("restock", "IMG", 1, { by: await shop.newKey("device", "Till", { cabinet: "LOBBY" }) });
  await eventually(async () => Boolean((await shop.api("GET", "cabinets/LOBBY")).last_seen_at), true);
  await shop.record("sale", "IMG", 2);
  const { context, tab } = await device();
  await context.clock.install();
  const page = await tab(shop.key);
  await see(rowWith(page, "Gym"), "Never heard from");
  assert.deepEqual(await names(page), ["Lobby", "Gym"]);
  assert.doesNotMatch(await page.locator("tbody").innerText(), /fine|Silent/);
  await see(page.locator(".card", { hasText: "With low or empty items" }), /^1$/);

  await shop.api("PATCH", "settings", { silent_after_secs: 1 });
  await visit(page, "/settings");
  await press(page, "Save settings");
  await see(page, "Settings saved");
  await follow(page, "Fleet");
  await see(rowWith(page, "Lobby"), "1 empty");
  await shop.record("sale", "NUTS", 4);
  await context.clock.fastForward(16_000);
  await see(rowWith(page, "Lobby"), "1 low");
  await see(rowWith(page, "Lobby"), "Silent");
  await shop.record("count", "COLA", 0, { cabinet: "GYM" });
  await shop.record("restock", "IMG", 5);
  await context.clock.fastForward(16_000);
  await see(rowWith(page, "Gym"), "1 empty");
  assert.deepEqual(await names(page), ["Lobby", "Gym"]);
});

scene("Show more skips and repeats nothing while stock changes", async ({ shop, open }) => {
  const codes = [...Array(70).keys()].map((n) => `C${100 + n}`);
  await shop.api(
    "POST",
    "imports/assortments",
    `cabinet,sku,capacity\n${codes.map((code) => `${code},COLA,5\n${code},NUTS,5`).join("\n")}`,
  );
  await shop.api("POST", "imports/counts", `cabinet,sku,qty\n${codes.map((code) => `${code},COLA,5`).join("\n")}`);
  const page = await open("/fleet");
  await see(page, "C100");
  await shop.record("restock", "NUTS", 5, { cabinet: "C100" });
  await shop.record("sale", "COLA", 5, { cabinet: "C169" });
  await press(page, "Show more");
  await eventually(async () => (await names(page)).sort(), [...codes, "Gym", "Lobby"]);
});

scene(
  "the live view notices a new low level and a dead connection, and seven tabs all work",
  async ({ shop, network, device }) => {
    const { context, tab } = await device();
    const pages = [];
    const held = [];
    context.on("request", (request) => request.url().includes("wait=") && held.push(request.url()));
    for (let count = 0; count < 7; count++) {
      pages.push(await tab(shop.key, "/cabinets/GYM"));
      await see(pages.at(-1), "2 / 8");
    }
    const page = pages.pop();
    await shop.api("POST", "imports/assortments?mode=merge", "cabinet,sku,low_at\nGYM,COLA,2\n");
    await see(page, /^Low$/);
    await Promise.all(pages.map((other) => other.close()));
    await see(page, "Live");
    network.fallSilent();
    await page.getByText("Stale").waitFor({ timeout: 20_000 });
    await network.mend();
    await see(page, "Live");
    assert.deepEqual(held, []);
  },
);

scene("nothing is called full, imported or there that is not", async ({ shop, open }) => {
  await shop.record("sale", "COLA", 1, { cabinet: "GYM" });
  await shop.api("POST", "cabinets", { code: "BARE", name: "Bare" });
  const page = await open("/products/COLA");
  await see(rowWith(page, "Gym"), "its own");
  await shop.api("DELETE", "cabinets/GYM");
  await shop.api("POST", "cabinets", { code: "GONE", name: "Gone" });
  await shop.api("DELETE", "cabinets/GONE");
  await visit(page, "/pick-list/BARE/GONE");
  await see(page, "This cabinet has been deleted");
  await see(page, "It has no assortment");
  // The day of the opening count, when it still held something.
  const yesterday = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);
  for (const path of ["/reports/sales?by=cabinet", `/reports/stock-value?on=${yesterday}`, "/activity"]) {
    await visit(page, path);
    await see(page.locator("tbody"), path === "/activity" ? "GYM was deleted" : "GYM · deleted");
    assert.equal(await page.locator("a[href*=GYM]").count(), 0);
  }
  await follow(page, "Import");
  await chooseFile(page, "sku,price\nCOLA,soon\n");
  await see(page, "There is nothing to import");
});

scene("the last admin key is not revoked without a warning", async ({ shop, open }) => {
  await shop.newKey("admin", "For today", { expires_at: new Date(Date.now() + 3_600_000).toISOString() });
  const page = await open("/keys");
  await press(rowWith(page, "which you are using"), "Revoke");
  await see(dialog(page), `stockade key create --tenant ${shop.name} --role admin`);
  await page.getByLabel("I can run that command").check();
  await press(dialog(page), "Revoke");
  await see(page, "Your key has been revoked");
  await see(page, "stockade key create --tenant NAME --role admin");
});

scene("over plain HTTP, it says what will not work", async ({ shop, network, device }) => {
  const page = await (await device(PHONE)).context.newPage();
  await page.goto(
    `${network.address.replace("127.0.0.1", PLAIN_HOST)}#key=${await shop.newKey("driver")}/pick-list/LOBBY`,
  );
  await see(page, "not served over HTTPS");
  await follow(page, "Lobby · LOBBY");
  await type(page, "Added: Cola", "1");
  await press(page, "Record visit");
  await see(page, "Visit recorded");
  assert.equal(await shop.balance("COLA"), 8);
});
