// Signs in, draws the frame, and shows the view that the address names.

import { ApiError, get, url } from "./api.js";
import { forgetKey, may, me, storeKey, storedKey } from "./session.js";
import { button, h, link } from "./ui/dom.js";
import { empty, explain, loaded } from "./ui/states.js";
import { cabinet } from "./views/cabinet.js";
import { fleet } from "./views/fleet.js";
import { importing } from "./views/import.js";
import { keys } from "./views/keys.js";
import { pickList } from "./views/pick-list.js";
import { products } from "./views/products.js";
import { reports } from "./views/reports.js";
import { unsentReminders } from "./views/restock.js";
import { brand, signIn } from "./views/sign-in.js";

/** @import {Visit} from "./types.js" */
/** @typedef {{name: string, label?: string, view: (visit: Visit) => Node | Promise<Node>, when?: () => boolean}} Route */

/** @type {Route[]} */
const ROUTES = [
  { name: "fleet", label: "Fleet", view: fleet },
  { name: "pick-list", label: "Pick list", view: pickList },
  { name: "reports", label: "Reports", view: reports },
  { name: "products", label: "Products", view: products },
  { name: "import", label: "Import", view: importing, when: may.record },
  { name: "keys", label: "Keys", view: keys, when: may.administer },
  { name: "cabinets", view: cabinet },
];

let leaving = new AbortController();
let isSignedIn = false;

async function start() {
  const given = /^#key=(.+)/.exec(location.hash);
  if (given) {
    storeKey(given[1], false);
    history.replaceState(null, "", "#/fleet");
  }
  if (!storedKey()) return signOut("");
  try {
    isSignedIn = false;
    Object.assign(me, await get(url(["me"])));
  } catch (error) {
    // An outage is no reason to forget a good key.
    const isOutage = error instanceof ApiError && (error.status === 0 || error.status >= 500);
    return isOutage ? document.body.replaceChildren(signIn(explain(error), start)) : signOut(explain(error));
  }
  if (me.role === "device") return signOut("That key belongs to a cabinet. Use an admin, staff or viewer key.");
  isSignedIn = true;
  show();
}

/** @param {string} reason */
function signOut(reason) {
  isSignedIn = false;
  leaving.abort();
  forgetKey();
  document.body.replaceChildren(signIn(reason, start));
  document.querySelector("input")?.focus();
}

function addressParts() {
  try {
    return location.hash.slice(2).split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return ["unknown"];
  }
}

function show() {
  leaving.abort();
  leaving = new AbortController();
  const [name = "fleet", ...path] = addressParts();
  const routes = ROUTES.filter((route) => route.when?.() ?? true);
  const route = routes.find((route) => route.name === name);
  const visit = { path, signal: leaving.signal };
  const content = route ? loaded(() => route.view(visit)) : empty("There is no such page.", link(["fleet"], "Fleet"));
  const main = h("main", { tabIndex: -1 }, unsentReminders([name, ...path]), content);
  document.title = `${route?.label ?? path[0] ?? "Not found"} · Stockade`;
  document.body.replaceChildren(sidebar(routes, name === "cabinets" ? "fleet" : name), main);
  main.focus({ preventScroll: true });
}

/** @param {Route[]} routes @param {string} current */
function sidebar(routes, current) {
  const links = routes.map(({ name, label }) => label && link([name], label, name === current));
  const who = h("span", {}, h("strong", {}, me.tenant), ` ${me.role}`);
  const account = h(
    "div",
    { className: "account" },
    who,
    button("Sign out", () => signOut(""), "quiet"),
  );
  const docs = h("a", { href: "docs/", target: "_blank" }, "API docs");
  return h("header", { className: "sidebar" }, brand(), h("nav", { ariaLabel: "Main" }, ...links, docs), account);
}

addEventListener("hashchange", () => (isSignedIn && !location.hash.startsWith("#key=") ? show() : start()));
addEventListener("redraw", show);
addEventListener("keyrefused", () => isSignedIn && signOut("Your key has been revoked."));
start();
