// For the benchmark: how long each screen takes to show its first rows, beside the last release's fleet page.

import { launch } from "./launch.js";

const { URL: current, KEY, RELEASED_URL, RELEASED_KEY } = process.env;
const ROUNDS = 5;
const REPORTS = ["low-stock", "expiring", "silent", "discrepancies", "sales", "losses", "stock-value"];
const CABINET = ["stock", "restock", "ledger", "assortment"];
const SCREENS = [
  ...["fleet", "pick-list", "pick-list/CAB-0003/CAB-0007", "activity", "products", "products/SKU-0000", "keys"],
  ...REPORTS.map((name) => `reports/${name}`),
  ...CABINET.map((name) => `cabinets/CAB-0007/${name}`),
];

/** From a reload until there are rows, or word that there are none. The fleet has its figures and its chart too. */
async function millis(page, screen) {
  await page.evaluate((screen) => globalThis.history.replaceState(null, "", `#/${screen}`), screen);
  await page.reload({ waitUntil: "commit" });
  const isShown = (isFleet) => {
    const has = (selector) => globalThis.document.querySelector(selector);
    return has("tbody tr, .shelves, .visit, .empty") && !(isFleet && has(".loading")) && performance.now();
  };
  const shownAt = await (await page.waitForFunction(isShown, screen === "fleet", { polling: 5 })).jsonValue();
  await page.waitForLoadState("networkidle");
  return shownAt;
}

const browser = await launch();
const open = async (address, key) => {
  const page = await browser.newPage();
  await page.goto(`${address}/#key=${key}`, { waitUntil: "networkidle" });
  return page;
};
const median = async (page, screen) => {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await millis(page, screen));
  return times.sort((a, b) => a - b)[ROUNDS >> 1];
};
const baseline = await median(await open(RELEASED_URL, RELEASED_KEY), "fleet");
console.log(`| Screen | Shows after | Of the last release's fleet page, at ${baseline.toFixed(0)} ms |\n|---|--:|--:|`);
const page = await open(current, KEY);
for (const screen of SCREENS) {
  const time = await median(page, screen);
  console.log(`| \`${screen}\` | ${time.toFixed(0)} ms | ${(time / baseline).toFixed(2)} |`);
}
await browser.close();
