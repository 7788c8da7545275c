// Requests to the public API. Addresses are relative, so the console also works under a proxy's prefix.

import { storedKey } from "./session.js";

/** @import {Page} from "./types.js" */
/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Params */

const PATIENCE_MS = 70_000;
/** The `Date` header counts whole seconds, so a smaller difference says nothing about this device's clock. */
const NOTICEABLE_SKEW_MS = 3_000;
let skewMs = 0;

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer @param {{detail?: string, code?: string}} problem */
  constructor(status, problem) {
    const silence = "Stockade cannot be reached. Check the connection, and try again.";
    super(problem.detail ?? (status ? `The server answered ${status}.` : silence));
    this.status = status;
    this.problem = problem;
  }
}

/** @param {string[]} segments @param {Params} params */
export function url(segments, params = {}) {
  const pairs = Object.entries(params).flatMap(([name, value]) =>
    [value].flat().flatMap((one) => (one === "" || one === null || one === undefined ? [] : [[name, String(one)]])),
  );
  return `v1/${segments.map(encodeURIComponent).join("/")}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

/**
 * Resolves for 2xx and 304.
 * @param {string} method @param {string} address
 * @param {{body?: unknown, headers?: Record<string, string>, signal?: AbortSignal}} options
 */
export async function request(method, address, { body, headers, signal = AbortSignal.timeout(PATIENCE_MS) } = {}) {
  // Browsers would otherwise add `no-cache`, which asks for a confirmed answer and fails in an outage.
  const always = { authorization: `Bearer ${storedKey()}`, "cache-control": "max-age=0" };
  const response = await fetch(address, {
    method,
    signal,
    cache: "no-store",
    headers: { ...always, "content-type": "application/json", ...headers },
    body: body === undefined ? null : JSON.stringify(body),
  }).catch(() => Promise.reject(new ApiError(0, {})));
  const skew = Date.parse(response.headers.get("date") ?? "") - Date.now();
  skewMs = Math.abs(skew) > NOTICEABLE_SKEW_MS ? skew : 0;
  if (response.ok || response.status === 304) return response;
  if (response.status === 401) dispatchEvent(new Event("keyrefused"));
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

/** @template T @param {string} address @returns {Promise<T>} */
export async function get(address) {
  return (await request("GET", address)).json();
}

/** @template T @param {string} address @param {unknown} body @returns {Promise<T>} */
export async function post(address, body) {
  return (await request("POST", address, { body })).json();
}

/**
 * A resource, and the header that makes a later edit fail if someone else has edited it first.
 * @template T @param {string} address @returns {Promise<[T, Record<string, string>]>}
 */
export async function getForEdit(address) {
  const response = await request("GET", address, { headers: { "cache-control": "no-cache" } });
  return [await response.json(), { "if-match": response.headers.get("etag") ?? "*" }];
}

/**
 * The first `most` items of a list, and whether it has more.
 * @template T @param {string[]} segments @param {Params} params @param {number} most
 * @returns {Promise<[T[], boolean]>}
 */
export async function getUpTo(segments, params, most) {
  /** @type {Page<T>} */
  let page = { items: [], next: "" };
  const items = [];
  while (page.next !== null && items.length < most) {
    page = await get(url(segments, { ...params, limit: Math.min(1000, most - items.length), after: page.next }));
    items.push(...page.items);
  }
  return [items, page.next !== null];
}

/**
 * `fetch` cannot report an upload's progress.
 * @template T @param {string} address @param {Blob} file @param {(share: number) => void} onProgress
 * @returns {Promise<T>}
 */
export function upload(address, file, onProgress) {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", address);
    xhr.responseType = "json";
    xhr.timeout = 600_000;
    xhr.setRequestHeader("authorization", `Bearer ${storedKey()}`);
    xhr.setRequestHeader("content-type", "text/csv");
    xhr.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    xhr.onloadend = () =>
      xhr.status === 200 ? resolve(xhr.response) : reject(new ApiError(xhr.status, xhr.response ?? {}));
    xhr.send(file);
  });
}

/** The server's time, because a phone's clock may be wrong. */
export function now() {
  return new Date(Date.now() + skewMs);
}

/** For a movement. `crypto.randomUUID` is missing on plain HTTP. */
export function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
