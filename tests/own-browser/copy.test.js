// `page_open {from}`: a copy of the human's tab, signed in as they are.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { forward, startProxy } from "../reach/support.js";
import { tempDir } from "../support/bridge.js";
import { startSite, useStage } from "../support/browser.js";
import { startDevApp } from "../support/dev-apps.js";
import { openOwnTab } from "../support/own-browser.js";
import { humanPeer, raw } from "../support/peers.js";
import { chromiumWithTestNames } from "./support.js";

const stage = useStage({
  bridge: { env: { AITI_BROWSER: chromiumWithTestNames() } },
  browser: { args: ["--host-resolver-rules=MAP *.test 127.0.0.1"] },
});
const root = tempDir("shop");
const SESSION = "session-of-the-human";
let proxy;
let requests = [];

beforeAll(async () => {
  proxy = await startProxy(stage.bridge, stage.site.url, { cwd: root, args: ["--allow-host", "shop.test"] });
  const page = (response, body, headers) =>
    response
      .writeHead(200, { "content-type": "text/html", ...headers })
      .end(`<!doctype html><title>Shop</title>${body}`);
  stage.site.route("/sign-in", (_, response) => {
    const cookies = [`sid=${SESSION}; Path=/; HttpOnly; SameSite=Strict`, "refresh=again; Path=/api/auth/; HttpOnly"];
    response.writeHead(302, { location: "/account?tab=2#orders", "set-cookie": [...cookies, "theme=dark"] }).end();
  });
  for (const path of ["/account", "/api/auth/refresh"]) {
    stage.site.route(path, ({ headers: { cookie = "" } }, response) => {
      requests.push(cookie.split("; ").sort().join("; "));
      page(response, `<h1>${cookie.includes(`sid=${SESSION}`) ? "Signed in" : "Signed out"}</h1>`);
    });
  }
  stage.site.route("/sign-out", (_, response) => page(response, "", { "set-cookie": "sid=; Path=/; Max-Age=0" }));
});
afterEach(() => {
  requests = [];
  return stage.context.clearCookies();
});
afterAll(() => proxy?.stop());

async function copyOf({ pageId }, { url, ...options } = {}, caller = {}) {
  const copy = await openOwnTab(stage.bridge, url, { from: pageId, ...options }, caller);
  onTestFinished(copy.close);
  return copy;
}

const refusal = async (args, caller) => (await stage.bridge.call("page_open", args, caller)).json.error;

test("a copy has the address, the viewport and every cookie, and its scripts see no HttpOnly one", async () => {
  const human = await stage.visit(`${proxy.url}/sign-in`);
  await human.page.setViewportSize({ width: 900, height: 600 });
  await human.page.evaluate(() => localStorage.setItem("draft", "words-in-storage"));
  await expect.poll(async () => JSON.stringify(await stage.bridge.agent("sessions"))).toContain("900x600");
  requests = [];
  const copy = await copyOf(human);
  expect(copy.opened).toEqual({
    url: `${proxy.url}/account?tab=2#orders`,
    title: "Shop",
    viewport: "900x600",
    copied: { cookies: 3, localStorage: 1, sessionStorage: 0, indexedDB: 0 },
    untrusted: "page content",
    pageId: copy.pageId,
  });
  expect(await copy.snapshot()).toContain("Signed in");
  expect(await copy.evaluate("document.cookie")).toBe("theme=dark");
  expect(await copy.evaluate("history.length")).toBe(1);
  await copy.act({ do: "navigate", value: "/api/auth/refresh" });
  expect(await copy.evaluate("document.cookie")).toBe("theme=dark");
  expect(requests).toEqual([`sid=${SESSION}; theme=dark`, `refresh=again; sid=${SESSION}; theme=dark`]);
  for (const tab of [human, copy]) expect((await tab.call("page_network")).text).not.toContain("__aiti");

  const files = readdirSync(stage.bridge.dataDir, { recursive: true, withFileTypes: true }).filter((one) =>
    one.isFile(),
  );
  const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
  const printed = [proxy.output(), ...Object.values(stage.bridge.child.output)];
  expect(
    [...written, ...printed].filter((text) => text.includes(SESSION) || text.includes("words-in-storage")),
  ).toEqual([]);
});

test("copies are apart from each other and from the human's tab, and can be copied in turn", async () => {
  const human = await stage.visit(`${proxy.url}/sign-in`);
  const first = await copyOf(human, { url: "/account", viewport: "390x844" });
  expect(first.opened).toMatchObject({ url: `${proxy.url}/account`, viewport: "390x844" });
  await first.evaluate("sessionStorage.step = 'two'");
  const second = await copyOf(first, { url: `${proxy.url}/api/auth/refresh` });
  expect(requests.at(-1)).toBe(`refresh=again; sid=${SESSION}; theme=dark`);
  expect(second.opened).toMatchObject({ viewport: "390x844", copied: { cookies: 3, sessionStorage: 1 } });
  expect(await second.evaluate("document.cookie + sessionStorage.step")).toBe("theme=darktwo");

  await first.act({ do: "navigate", value: "/sign-out" }, { do: "navigate", value: "/account" });
  expect(await first.snapshot()).toContain("Signed out");
  for (const tab of [human, second]) {
    await tab.act({ do: "navigate", value: "/account" });
    expect(await tab.snapshot()).toContain("Signed in");
  }
});

test("behind a forwarded port, the copy opens at the proxy's own", async () => {
  const forwarded = await forward(proxy.port);
  onTestFinished(forwarded.stop);
  const copy = await copyOf(await stage.visit(`${forwarded.url}/sign-in`), { url: "/account" });
  expect(copy.opened.url).toBe(`${proxy.url}/account`);
  expect(await copy.snapshot()).toContain("Signed in");
});

/** Runs in a page: fills its storage with each kind of value. */
async function fillStorage() {
  localStorage.setItem("packed", "\ud800 lone \\ud800 \0 \udc00");
  sessionStorage.setItem("step", "3");
  const makeKey = (extractable) =>
    crypto.subtle.generateKey({ name: "AES-GCM", length: 128 }, extractable, ["encrypt"]);
  const user = { uid: "u1", at: new Date(5), roles: new Set(["a"]), seen: new Map([[1, [NaN, -0, 2n, undefined]]]) };
  Object.assign(user, { self: user, again: user.roles, bytes: new Uint16Array([1, 515]), key: await makeKey(true) });
  user.photo = new File(["pixels"], "me.png", { type: "image/png" });
  const locked = await makeKey(false);
  const opening = indexedDB.open("auth", 7);
  opening.onupgradeneeded = () => {
    const users = opening.result.createObjectStore("users", { keyPath: "uid" });
    users.createIndex("byTime", "at", { unique: true });
    users.put(user);
    users.put({ uid: "u2", locked });
    const log = opening.result.createObjectStore("log", { autoIncrement: true });
    for (let row = 0; row < 250; row++) log.put(row);
    opening.result.createObjectStore("films").put(new Blob([new Uint8Array(13 << 20)]), "long");
  };
  await new Promise((resolve) => opening.addEventListener("success", resolve));
}

/** Runs in the copy: reads that back. */
async function readStorage() {
  const settled = (request) =>
    new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
  const database = await settled(indexedDB.open("auth"));
  const user = await settled(database.transaction("users").objectStore("users").index("byTime").get(new Date(5)));
  const nextKey = await settled(database.transaction("log", "readwrite").objectStore("log").add("new"));
  const [nan, zero, big, nothing] = user.seen.get(1);
  return [
    database.version,
    [...database.objectStoreNames],
    nextKey,
    user.self === user && user.again === user.roles && user.roles.has("a"),
    Number.isNaN(nan) && Object.is(zero, -0) && big === 2n && nothing === undefined,
    [...user.bytes],
    user.key.algorithm.name,
    `${user.photo.name} ${user.photo.type} ${await user.photo.text()}`,
    localStorage.packed === "\ud800 lone \\ud800 \0 \udc00",
  ].join("|");
}

test("storage is in place before the app's first script, once, and what was left out is named", async () => {
  const first = "<script>document.title = sessionStorage.step + ' of ' + Object.keys(sessionStorage)</script>";
  const human = await stage.open(first, { headers: { "content-security-policy": "frame-ancestors 'none'" } });
  await human.page.evaluate(fillStorage);
  await human.page.evaluate("document.cookie = 'seen=1'");
  const copy = await copyOf(human);
  expect(copy.opened).toMatchObject({
    title: "3 of step",
    copied: { cookies: 1, localStorage: 1, sessionStorage: 1, indexedDB: 251 },
    notCopied: [
      'IndexedDB "auth", store "films": 1 record, since it is too large',
      'IndexedDB "auth", store "users": 1 record, since it holds a key that the browser lets nobody export',
    ],
    warning: expect.stringMatching(/may be signed out.*`aiti dev`, `aiti proxy` or the Vite plugin/),
  });
  expect(await copy.evaluate(`(${readStorage})()`)).toBe(
    "7|films,log,users|251|true|true|1,515|AES-GCM|me.png image/png pixels|true",
  );
  await copy.evaluate("sessionStorage.step = 4; localStorage.clear()");
  await copy.exec("Page.reload");
  await expect.poll(() => copy.evaluate("document.title + localStorage.length")).toBe("4 of step0");
  expect(await human.page.evaluate("sessionStorage.step")).toBe("3");
});

test("what the human entered in secret stays masked in the copy", async () => {
  const human = await stage.open(`<input type="password" oninput="sessionStorage.word = this.value">
    <script>document.write("Hello " + sessionStorage.word)</script>`);
  await human.page.locator("input").fill("tulip-Engine-41");
  expect(await (await copyOf(human)).snapshot()).toContain("Hello ***");
});

test("an agent of another project can neither make a copy nor use one, and a copy stays out of other projects", async () => {
  const [own, other] = [
    { agentId: "own", cwd: root },
    { agentId: "other", cwd: tempDir("blog") },
  ];
  const human = await stage.visit(`${proxy.url}/sign-in`);
  const copy = await copyOf(human, {}, own);
  expect(await refusal({ from: human.pageId }, other)).toMatch(/not of this project, so it was not copied/);
  expect(await refusal({ from: copy.pageId }, other)).toMatch(/No open page matches/);
  expect((await stage.bridge.call("page_snapshot", { pageId: copy.pageId }, other)).text).toMatch(
    /No open page matches/,
  );

  const blog = await startProxy(stage.bridge, stage.site.url, { cwd: other.cwd });
  onTestFinished(blog.stop);
  requests = [];
  const { text } = await copy.call("page_act", { steps: [{ do: "navigate", value: `${blog.url}/account` }] });
  expect(text).toContain("refused to load another project's app in a copy");
  await copy.exec("Network.mock", { url: "/mocked", body: "<h1>Mocked</h1>" });
  const mocked = await copy.call("page_act", { steps: [{ do: "navigate", value: `${blog.url}/mocked` }] });
  expect(mocked.text).toContain("refused to load another project's app in a copy");
  const popup = `<a href="${blog.url}/account" target="_blank">Blog</a><iframe src="${blog.url}/account"></iframe>`;
  await copy.act({ do: "navigate", value: stage.site.add(popup, { head: "" }) });
  expect(await copy.act({ do: "click", text: "Blog" })).toContain("refused to load another project's app in a copy");
  expect(requests).toEqual([]);
});

test("a copy stays out of the server behind another project's proxy, and may go to its own", async () => {
  const server = await startSite(stage.bridge);
  onTestFinished(server.stop);
  const blog = await startProxy(stage.bridge, server.url, { cwd: tempDir("blog") });
  onTestFinished(blog.stop);
  const copy = await copyOf(await stage.visit(`${proxy.url}/sign-in`), {}, { agentId: "own", cwd: root });
  const go = async (value) => (await copy.call("page_act", { steps: [{ do: "navigate", value }] })).text;
  expect(await go(server.url + server.add("Drafts"))).toContain("refused to load another project's app in a copy");
  expect(await go(`${stage.site.url}/account`)).toContain("Signed in");
});

test("a tab that is not loopback is read only after the human's grant", async () => {
  const origin = `http://shop.test:${proxy.port}`;
  await stage.bridge.owner("sites/admit", { origin });
  const [human, cockpit] = [await stage.visit(`${origin}/sign-in`), await humanPeer(stage.bridge)];
  onTestFinished(cockpit.close);
  requests = [];
  const refused = stage.bridge.call("page_open", { from: human.pageId });
  const card = await cockpit.card();
  expect(card).toMatchObject({ origin, prompt: expect.stringContaining("with its storage and cookies") });
  await cockpit.reply(card, { status: "rejected", reason: "" });
  expect((await refused).json.status).toBe("rejected");
  expect(requests).toEqual([]);

  const copy = copyOf(human);
  await cockpit.reply(await cockpit.card(), { approved: true });
  expect(await (await copy).snapshot()).toContain("Signed in");
});

test("a tab that reloads while it is read is read again", async () => {
  const human = await stage.visit(`${proxy.url}/sign-in`);
  await human.page.route(`${proxy.url}/__aiti/cookies`, () => human.page.reload(), { times: 1 });
  expect(await (await copyOf(human)).snapshot()).toContain("Signed in");
});

test("a ticket is good only for its own tab's host, and only while that tab is read", async () => {
  const human = await stage.visit(`${proxy.url}/sign-in`);
  const report = (ticket, host) =>
    raw(proxy.url, "/x/__aiti/cookies", { method: "POST", headers: { host, "x-aiti-ticket": ticket, cookie: "a=1" } });
  let ticket, elsewhere;
  await human.page.route(`${proxy.url}/__aiti/cookies`, async (route) => {
    ticket = route.request().headers()["x-aiti-ticket"];
    elsewhere = await report(ticket, `localhost:${proxy.port}`);
    await route.continue();
  });
  const answer = human.page.waitForResponse(`${proxy.url}/__aiti/cookies`);
  expect((await copyOf(human)).opened.copied.cookies).toBe(3);
  expect(await (await answer).json()).toEqual({ ok: true, folders: ["", "/api/auth"] });
  expect([elsewhere.status, (await report(ticket, new URL(proxy.url).host)).status]).toEqual([403, 403]);
});

test("bad arguments say what to do", async () => {
  const human = await stage.visit(`${proxy.url}/account`);
  expect(await refusal({})).toMatch(/Give `url`, an address, or `from`/);
  expect(await refusal({ from: human.pageId, url: stage.site.url })).toContain(`opens only at ${proxy.url}.`);
  expect(await refusal({ from: human.pageId, url: "account" })).toMatch(/only http and https/);
  expect((await human.call("page_exec", { cmd: "readTab" })).isError).toBe(true);
  expect(await refusal({ from: "nothing/host" }, { agentId: "own", cwd: root })).toContain(`page_open {"url":"http://`);
});

test("Django's admin under `aiti dev` is signed in, and takes a form from the copy", async () => {
  const dev = startDevApp(stage.bridge, "django", {
    "shop.py": `DEBUG, SECRET_KEY, ROOT_URLCONF, STATIC_URL = True, "only-for-tests", "urls", "static/"
INSTALLED_APPS = ["django.contrib." + name for name in "admin auth contenttypes sessions messages staticfiles".split()]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware", "django.contrib.messages.middleware.MessageMiddleware"]
PROCESSORS = ["django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True,
    "OPTIONS": {"context_processors": PROCESSORS}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SESSION_COOKIE_PATH = "/admin/"
`,
    "urls.py": `from django.contrib import admin
from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import path

call_command("migrate", verbosity=0)
User.objects.exists() or User.objects.create_superuser("admin", password="only-for-tests")
urlpatterns = [path("admin/", admin.site.urls)]
`,
  });
  onTestFinished(dev.stop);
  const human = await stage.visit(new URL("/admin/", await dev.url()).href);
  await human.page.getByLabel("Username").fill("admin");
  await human.page.getByLabel("Password").fill("only-for-tests");
  await human.page.getByRole("button", { name: "Log in" }).click();
  await human.page.getByRole("heading", { name: "Site administration" }).waitFor();

  const copy = await copyOf(human, { url: "/admin/auth/group/add/" }, { agentId: "django", cwd: dev.root });
  expect(await copy.evaluate("document.cookie")).toMatch(/^csrftoken=\w+$/);
  const save = { do: "click", role: "button", name: "Save", exact: true };
  expect(await copy.act({ do: "fill", selector: "#id_name", value: "Editors" }, save)).toContain("added successfully");
});
