import { afterAll, beforeAll, expect, test } from "vitest";
import { aiti, startBridge } from "../support/bridge.js";
import { raw, UPGRADE } from "../support/peers.js";

// Written apart from the bridge's own table: a route that is added there fails here until it gets a rule.
const RULES = {
  anyone: [
    "GET /healthz",
    "POST /bridge/login",
    "POST /bridge/pair/start",
    "POST /bridge/pair/wait",
    "POST /bridge/browser/cookies",
  ],
  page: ["GET /bridge/page"],
  agent: [
    "POST /mcp",
    ...["register", "leave", "tools/call", "answer"].map((name) => `POST /bridge/agent/${name}`),
    ...["sse", "attach"].map((name) => `GET /bridge/agent/${name}`),
    "GET /bridge/picked/sse",
    "POST /bridge/cancel",
    "POST /bridge/ai/event",
  ],
  "agent human": ["picked", "inbox-status", "messages"].map((name) => `GET /bridge/${name}`),
  "agent human owner": ["agents", "sessions", "tools"].map((name) => `GET /bridge/${name}`),
  human: [
    ...["cockpit", "connect", "sign-ins"].map((name) => `GET /bridge/${name}`),
    "GET /bridge/browser/picture",
    "POST /bridge/browser/close",
    "POST /bridge/images",
    "GET /bridge/images/show",
    "POST /bridge/images/discard",
    ...["redirect", "cancel"].map((name) => `POST /bridge/push/${name}`),
    ...["push", "expand", "context", "picked", "page/assist", "editor", "sites/revoke", "sites/ai-url"].map(
      (name) => `POST /bridge/${name}`,
    ),
    ...["", "/runtimes", "/show"].map((name) => `GET /bridge/tasks${name}`),
    ...["start", "cancel", "undo", "redo"].map((name) => `POST /bridge/tasks/${name}`),
    ...["agents", "list", "history", "turns"].map((name) => `GET /bridge/conversations/${name}`),
    ...["choose", "start", "stop", "new", "open", "setting", "again"].map(
      (name) => `POST /bridge/conversations/${name}`,
    ),
    "GET /bridge/turns/changes",
    ...["undo", "redo"].map((name) => `POST /bridge/turns/${name}`),
    ...["reply", "pause", "perform"].map((name) => `POST /bridge/questions/${name}`),
  ],
  "human owner": [
    "GET /bridge/conversations",
    "GET /bridge/history",
    "POST /bridge/login/code",
    "POST /bridge/pair/confirm",
    "POST /bridge/sign-ins/revoke",
  ],
  owner: [
    "GET /bridge/status",
    "POST /bridge/history/delete",
    "POST /bridge/server-output",
    "POST /bridge/tasks/lend",
    ...["reload", "end"].map((name) => `POST /bridge/conversations/${name}`),
    ...["sites/project", "sites/admit", "pages/dead-end", "rotate", "stop"].map((name) => `POST /bridge/${name}`),
  ],
};
const routes = Object.entries(RULES).flatMap(([who, list]) => list.map((route) => ({ route, who: who.split(" ") })));
const isSocket = (path) => /\/(page|cockpit)$/.test(path);

let bridge;
beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge.stop());

/** The body is not JSON, so a request that passes the guard is still refused by most routes, with 400. */
function attempt(target, route, headers, prefix = "") {
  const [method, path] = route.split(" ");
  const all = { ...(isSocket(path) && UPGRADE), "content-type": "application/json", ...headers };
  return raw(target.url, prefix + path, { method, headers: all, body: method === "POST" ? "?" : undefined });
}

test("every route has a rule", async () => {
  const listed = JSON.parse((await aiti(["generate", "routes"])).stdout).map(({ method, path }) => `${method} ${path}`);
  expect(listed.sort()).toEqual(routes.map(({ route }) => route).sort());
});

test.each(routes.filter(({ who }) => who[0] !== "page"))(
  "$route admits $who and nobody else",
  async ({ route, who }) => {
    const target = /stop|rotate/.test(route) ? await startBridge() : bridge;
    const tokens = {
      none: undefined,
      wrong: "x".repeat(40),
      agent: target.agentToken,
      human: target.humanToken,
      owner: target.ownerKey,
    };
    for (const [role, token] of Object.entries(tokens)) {
      const allowed = who.includes(role) || who[0] === "anyone";
      for (const prefix of allowed && target !== bridge ? [""] : ["", "/aiti"]) {
        // A bridge that is told to stop may be gone before it answers.
        const gone = (error) => (allowed && route.endsWith("stop") ? { status: 200 } : Promise.reject(error));
        const { status } = await attempt(target, route, token && { authorization: `Bearer ${token}` }, prefix).catch(
          gone,
        );
        if (allowed) expect([401, 403, 404, 405], `${role} ${prefix}`).not.toContain(status);
        else expect(status, `${role} ${prefix}`).toBe(["none", "wrong"].includes(role) ? 401 : 403);
      }
    }
    if (target !== bridge) await target.stop();
  },
);

test.each(routes)("$route refuses a foreign Host, and a page even with a token", async ({ route, who }) => {
  const token = { agent: bridge.agentToken, human: bridge.humanToken, owner: bridge.ownerKey }[who[0]];
  const authorization = `Bearer ${token}`;
  expect((await attempt(bridge, route, { authorization, host: "rebound.example" })).status).toBe(403);
  const fromPage = await attempt(bridge, route, { authorization, origin: "http://localhost:5173" });
  expect(fromPage.status).toBe({ "GET /healthz": 200, "GET /bridge/page": 101 }[route] ?? 403);
  expect(fromPage.headers["access-control-allow-origin"]).toBe(route === "GET /healthz" ? "*" : undefined);
});

test("the page socket takes neither the cockpit's origin nor a missing one, whatever the token", async () => {
  for (const origin of [undefined, "null", bridge.url]) {
    const headers = { authorization: `Bearer ${bridge.humanToken}`, ...(origin && { origin }) };
    expect((await attempt(bridge, "GET /bridge/page", headers)).status).toBe(403);
  }
});

test("no spelling of a path or method gets round the guard", async () => {
  for (const path of [
    "//bridge/agents",
    "/bridge//agents",
    "/bridge/agents/",
    "/x/../bridge/agents",
    "/bridge/%61gents",
    "/aiti/aiti/bridge/agents",
    "/t//bridge/agents",
  ]) {
    expect([401, 404], path).toContain((await raw(bridge.url, path)).status);
  }
  expect((await raw(bridge.url, "/bridge/agents", { method: "HEAD" })).status).toBe(401);
  for (const method of ["GET", "DELETE"]) expect((await raw(bridge.url, "/aiti/mcp/mcp", { method })).status).toBe(401);
  const asAgent = { authorization: `Bearer ${bridge.agentToken}` };
  expect((await raw(bridge.url, "/bridge/picked", { method: "PUT", headers: asAgent })).status).toBe(405);
  const preflight = await raw(bridge.url, "/bridge/push", {
    method: "OPTIONS",
    headers: { origin: "https://other.example" },
  });
  expect([preflight.status, preflight.headers["access-control-allow-origin"]]).toEqual([204, undefined]);
});

test("the token also works as a path prefix", async () => {
  for (const prefix of [`/t/${bridge.agentToken}`, `/t/${bridge.agentToken}/aiti`, `/aiti/t/${bridge.agentToken}`]) {
    expect((await raw(bridge.url, `${prefix}/bridge/agents`)).status).toBe(200);
  }
});
