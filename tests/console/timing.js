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
  const shown = page.waitForFunction(isShown, screen === "fleet", { polling: 5 }).catch(async (cause) => {
    throw new Error(`${screen} shows: ${await page.innerText("body")}`, { cause });
  });
  const shownAt = await (await shown).jsonValue();
  await page.waitForLoadState("networkidle");
  return shownAt;
}

const browser = await launch();
const open = async (address, key) => {
  const page = await browser.newPage();
  await page.goto(`${address}/#key=${key}`, { waitUntil: "networkidle" });
  return page;
};
const median = (values) => values.sort((a, b) => a - b)[ROUNDS >> 1];
const [released, page] = [await open(RELEASED_URL, RELEASED_KEY), await open(current, KEY)];
console.log("| Screen | Shows after | The last release's fleet page | Ratio |\n|---|--:|--:|--:|");
for (const screen of SCREENS) {
  // In turn, so that the machine's moods fall on both alike.
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push([await millis(page, screen), await millis(released, "fleet")]);
  const [ours, theirs] = [0, 1].map((side) => median(rounds.map((round) => round[side])).toFixed(0));
  console.log(`| \`${screen}\` | ${ours} ms | ${theirs} ms | ${median(rounds.map(([a, b]) => a / b)).toFixed(2)} |`);
}
await browser.close();
