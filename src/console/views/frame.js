// The navigation. On a phone it is one line, with a menu.

import { counted } from "../format.js";
import { isMine, unsentVisits } from "../outbox.js";
import { may, me } from "../session.js";
import { box, button, h, place } from "../ui/dom.js";
import { confirmDialog } from "../ui/forms.js";

export const brand = () => box("brand", h("img", { src: "console/icon.svg", alt: "" }), h("span", {}, "Stockade"));

/** @param {{name: string, label?: string}[]} screens @param {string} shown @param {() => void} signOut */
export function sidebar(screens, shown, signOut) {
  const current = shown !== "cabinets" ? shown : may.readBooks() ? "fleet" : "pick-list";
  const links = screens.map(({ name, label }) => label && place([name], label, name === current));
  const docs = may.readBooks() && h("a", { href: "docs/", target: "_blank" }, "API docs");
  const who = h("span", { className: "who" }, h("strong", {}, me.tenant), ` ${me.name ?? me.role}`);
  const menu = button("Menu", () => (menu.ariaExpanded = String(menu.ariaExpanded !== "true")), "quiet menu");
  menu.ariaExpanded = "false";
  const nav = h(
    "nav",
    { ariaLabel: "Main" },
    ...links,
    docs,
    button("Sign out", () => leave(signOut), "quiet"),
  );
  return h("header", { className: "sidebar" }, brand(), who, menu, nav);
}

/** @param {() => void} signOut */
function leave(signOut) {
  const waiting = unsentVisits().filter(isMine).length;
  if (!waiting) return signOut();
  const consequence =
    "What has not been sent stays on this device, and is not sent until somebody signs in and takes it over.";
  confirmDialog(
    `Sign out with ${counted(waiting, "visit")} unsent?`,
    { action: "Sign out", submit: async () => {}, then: signOut },
    consequence,
  );
}
