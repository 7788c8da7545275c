// A headless Chromium on the instance that tests/api/console.rs has started.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const { URL: base, KEY: adminKey, PATH, TEST_CHROMIUM } = process.env;
export { adminKey, base };

export function launch() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name))).find(existsSync);
  return chromium.launch({ executablePath: TEST_CHROMIUM ?? onPath, args: ["--disable-quic"] });
}

/** A tab that is signed in by link. Whatever a clean run would not do ends up in `complaints`. */
export async function open(browser, key, complaints, viewport = { width: 1280, height: 800 }) {
  const page = await browser.newPage({ viewport, locale: "en-US" });
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => complaints.push("a script opened a dialog")));
  page.on("request", (request) => request.url().includes(base) || complaints.push(`fetched ${request.url()}`));
  await page.goto(`${base}/#key=${key}`);
  return page;
}

export async function api(method, path, body, key = adminKey) {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const response = await fetch(`${base}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return response.json();
}
