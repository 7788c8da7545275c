// Keeps the console's own files, so that it opens with no signal. It never touches a request to the API.

/** The server puts `RELEASE` in front of this file, so that each release is a new worker. */
const worker = /** @type {ServiceWorkerGlobalScope & {RELEASE: {id: string, files: string[]}}} */ (
  /** @type {unknown} */ (self)
);
const { scope } = worker.registration;
const cacheName = `${scope} ${worker.RELEASE.id}`;
const addresses = [scope, ...worker.RELEASE.files.map((file) => `${scope}console/${file}`)];

async function keepFiles() {
  await (await caches.open(cacheName)).addAll(addresses);
  await worker.skipWaiting();
}

async function forgetOlderFiles() {
  const older = (await caches.keys()).filter((name) => name.startsWith(`${scope} `) && name !== cacheName);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

worker.addEventListener("install", (event) => event.waitUntil(keepFiles()));
worker.addEventListener("activate", (event) => event.waitUntil(forgetOlderFiles()));
worker.addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  if (addresses.includes(address)) {
    event.respondWith(caches.match(address, { cacheName }).then((kept) => kept ?? fetch(event.request)));
  }
});
