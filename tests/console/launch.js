import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const { PATH, TEST_CHROMIUM } = process.env;

export function launch(...args) {
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name))).find(existsSync);
  return chromium.launch({
    executablePath: TEST_CHROMIUM ?? onPath,
    args: ["--disable-quic", "--no-proxy-server", ...args],
  });
}
