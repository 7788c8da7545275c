// What stands between the browser and the instances: a proxy with a path prefix, which can fail as networks do.

import { readFile } from "node:fs/promises";
import { createServer, request } from "node:http";

const PREFIX = "/stock";

export async function startProxy(instances) {
  const traps = [];
  const turnedAway = [];
  let state = "up";
  let turn = 0;

  async function relay(incoming, outgoing) {
    if (state === "silent") return;
    if (state === "portal") {
      if (incoming.headers["sec-fetch-dest"] === "empty") turnedAway.push(incoming.url);
      return outgoing.writeHead(200, { "content-type": "text/html" }).end("<h1>Guest Wi-Fi</h1>");
    }
    const path = incoming.url.slice(PREFIX.length);
    const trap = traps.find(({ pattern, left }) => left > 0 && pattern.test(`${incoming.method} ${path}`));
    if (trap) trap.left--;
    await trap?.before?.();
    const { method, headers } = incoming;
    const upstream = request(instances[turn++ % instances.length] + path, { method, headers }, async (answer) => {
      const body = Buffer.concat(await answer.toArray());
      await trap?.after?.();
      // Cut off in mid-answer, as a browser quietly sends a request again that got none at all.
      if (trap?.loses) return outgoing.writeHead(200, { "content-length": 99 }).write("{", () => outgoing.destroy());
      const edited = await editedFile(path);
      const length = edited && { "content-length": edited.length, etag: "" };
      outgoing.writeHead(edited ? 200 : answer.statusCode, { ...answer.headers, ...length }).end(edited ?? body);
    });
    incoming.pipe(upstream.on("error", () => outgoing.destroy()));
  }

  const server = createServer(relay);
  const listen = (port) => new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  await listen(0);
  const { port } = server.address();
  const cut = () => {
    server.close();
    server.closeAllConnections();
  };
  /** Holds the next such request, or its answer, until the function returned is called. */
  const holding = (stage) => (pattern) => {
    let release, arrive;
    const [released, arrived] = [new Promise((it) => (release = it)), new Promise((it) => (arrive = it))];
    traps.push({ pattern, left: 1, [stage]: () => (arrive(), released) });
    return Object.assign(release, { arrived });
  };
  return {
    address: `http://127.0.0.1:${port}${PREFIX}/`,
    /** Nothing listens any more. */
    cut,
    /** Requests go in, and nothing comes back. */
    fallSilent: () => (state = "silent"),
    /** Every request gets a Wi-Fi network's sign-in page. */
    demandSignIn: () => (state = "portal"),
    /** The paths of the calls to `fetch` that got that page. */
    turnedAway,
    async mend() {
      state = "up";
      if (!server.listening) await listen(port);
    },
    /** The next such request is carried out, and its answer is lost. */
    loseAnswer: (pattern) => traps.push({ pattern, left: 1, loses: true }),
    holdRequest: holding("before"),
    holdAnswer: holding("after"),
  };
}

/** `CONSOLE_FILES=src/console` tries edits without a build. */
async function editedFile(path) {
  const [, name] = /^\/console\/release-\w+\/([\w/-]+\.(js|css))$/.exec(path) ?? [];
  return name && process.env.CONSOLE_FILES ? readFile(`${process.env.CONSOLE_FILES}/${name}`) : undefined;
}
