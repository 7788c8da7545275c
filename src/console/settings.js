// The tenant's settings, which somebody else may change while a tab is open.

import { get, url } from "./api.js";
import { beginSession, currentKey, may, me } from "./session.js";

export async function renewSettings() {
  const key = currentKey();
  if (!key || !may.readBooks()) return;
  const settings = await get(url(["settings"]));
  if (key === currentKey()) beginSession(key, { me: { ...me }, settings }, false);
}
