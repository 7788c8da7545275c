// Keeps the console's own files, so that it opens with no signal. It never touches a request to the API.

/**
 * The server puts `RELEASE` in front of this file, so that each release is a new worker. Its `files` are each file's
 * address, with the digest of what must come from there.
 */
const worker = /** @type {ServiceWorkerGlobalScope & {RELEASE: {id: string, files: Record<string, string>}}} */ (
  /** @type {unknown} */ (self)
);
const { scope } = worker.registration;
const cacheName = `${scope} ${worker.RELEASE.id}`;

/** It fails whole if any answer is another release's file, or a Wi-Fi network's page. The worker before then stays. */
async function keepFiles() {
  const files = Object.entries(worker.RELEASE.files);
  const requests = files.map(([path, integrity]) => new Request(scope + path, { integrity, cache: "no-cache" }));
  const cache = await caches.open(cacheName);
  await cache.addAll(requests).catch(async (error) => {
    await caches.delete(cacheName);
    throw error;
  });
  await worker.skipWaiting();
}

/** The latest of the others stays, as a page of that release may be loading right now. */
async function forgetOlderFiles() {
  const others = (await caches.keys()).filter((name) => name.startsWith(`${scope} `) && name !== cacheName);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request @param {string} address */
async function answer(request, address) {
  return (await caches.match(address, { cacheName })) ?? (await caches.match(address)) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(keepFiles()));
worker.addEventListener("activate", (event) => event.waitUntil(forgetOlderFiles()));
worker.addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  if (address === scope || address.startsWith(`${scope}console/`)) event.respondWith(answer(event.request, address));
});
