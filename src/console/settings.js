// The tenant's settings, which somebody else may change while a tab is open.

import { get, url } from "./api.js";
import { beginSession, currentKey, may, me, settings } from "./session.js";

/** Says whether they have changed. */
export async function renewSettings() {
  const key = currentKey();
  if (!key || !may.readBooks()) return false;
  const stored = await get(url(["settings"]));
  if (key !== currentKey()) return false;
  const before = JSON.stringify(settings);
  beginSession(key, { me: { ...me }, settings: stored }, false);
  return JSON.stringify(settings) !== before;
}
