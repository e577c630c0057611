import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { devices } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BIN, cleanEnv, parsed, run, tempDir, until } from "../support/bridge.js";
import { chromiumPath, cockpitIn, launchBrowser, openCockpit } from "../support/browser.js";
import { LAPTOP, startNetwork } from "./network.js";
import { keepRunning, startProxy } from "./support.js";

const APP = `require("http").createServer(({ url, headers }, response) => {
  if (url === "/cookies") return response.end(headers.cookie);
  response.writeHead(200, {
    "content-type": "text/html",
    "content-security-policy": "default-src 'self'; upgrade-insecure-requests",
    "set-cookie": "cart=1; Secure; SameSite=None",
  });
  response.end('<!doctype html><meta name="viewport" content="width=device-width"><h1>Shop</h1><input aria-label="Coupon">');
}).listen(3000, "127.0.0.1", () => console.log("listening"));`;

/** Asks once, with exactly these headers, and prints the status. */
const ASK = `const [url, headers] = JSON.parse(process.argv[1]);
  const end = (response) => process.stdout.write(String(response.statusCode), () => process.exit());
  require("http").get(url, { headers }).on("response", end).on("upgrade", end);`;

/** Says hello as a page, and prints the type of the answer. */
const HELLO = `const [url, headers] = JSON.parse(process.argv[1]);
  const socket = new (require("ws"))(url, { headers });
  socket.on("open", () => socket.send(JSON.stringify({ type: "hello", epoch: 1, lastCall: 0, running: [], facts: {} })));
  socket.on("message", (data) => process.stdout.write(JSON.parse(data).type, () => process.exit()));`;

describe("a phone on the local network", () => {
  const env = cleanEnv({ AITI_BRIDGE_DATA_DIR: tempDir("data") });
  let laptop, phone, programs, proxy, browser, context, page, link, doors, pass;

  beforeAll(async () => {
    ({ laptop, phone } = await startNetwork());
    const app = keepRunning([...laptop.enter, process.execPath, "-e", APP]);
    const bridge = keepRunning([...laptop.enter, BIN, "serve", "--no-open"], { env });
    programs = [app, bridge];
    await Promise.all([app.printed(/listening/), bridge.printed(/#code=/)]);
    proxy = await startProxy({ env }, "127.0.0.1:3000", { args: ["--lan"], prefix: laptop.enter });
    link = await proxy.printed(/Phone: +(\S+)\n/);
    doors = (await proxy.printed(/Ports (\d+ and \d+) /)).split(" and ").map((port) => `http://${LAPTOP}:${port}`);

    const executablePath = join(tempDir(), "chromium");
    writeFileSync(executablePath, `#!/bin/sh\nexec ${phone.enter.join(" ")} "${chromiumPath()}" "$@"`, { mode: 0o755 });
    browser = await launchBrowser({ executablePath });
    context = await browser.newContext(devices["Pixel 7"]);
    page = await context.newPage();
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), proxy?.stop()]);
    await Promise.all((programs ?? []).map((program) => program.stop()));
    phone?.stop();
    laptop?.stop();
  });

  const fromPhone = (script, url, headers) =>
    phone.exec([process.execPath, "-e", script, JSON.stringify([url, headers])]);
  const status = async (url, headers = {}) => Number(await fromPhone(ASK, url, headers));

  async function call(tool, args = {}) {
    const [program, ...words] = [...laptop.enter, BIN, "call", tool, JSON.stringify(args)];
    const { stdout, stderr } = await run(program, words, { env });
    return stdout + stderr;
  }

  test("gets a QR code for the laptop's address", () => {
    expect(new URL(link).origin).toBe(doors[0]);
    expect(proxy.output()).toMatch(/(^[ ▀▄█]{30,}\n){15}/m);
  });

  test("gets nothing without the link", async () => {
    const [app, bridge] = doors;
    const socket = { connection: "Upgrade", upgrade: "websocket", origin: "http://localhost:3000" };
    const statuses = await Promise.all([
      status(app),
      status(app, { host: "localhost" }),
      status(app, { cookie: `aiti_pass_${new URL(app).port}=guess` }),
      status(`${app}/__aiti/pair/guess`),
      status(`${app}/__aiti/aiti-launcher.js`),
      status(`${bridge}/aiti/cockpit.html`),
      status(`${bridge}/aiti/bridge/page`, socket),
    ]);
    expect(new Set(statuses)).toEqual(new Set([403]));
    await expect(status(`http://${LAPTOP}:8777/healthz`)).rejects.toThrow("ECONNREFUSED");
  });

  test("follows the link into the app, outside a secure context, and the link is then used", async () => {
    await page.goto(link, { waitUntil: "commit" });
    await page.getByRole("heading", { name: "Shop" }).waitFor();
    expect([page.url(), await page.evaluate("isSecureContext")]).toEqual([`${doors[0]}/`, false]);
    const { sessions } = await until(async () => {
      const answer = parsed(await call("bridge_status"));
      return answer?.sessions.length && answer;
    });
    expect(sessions).toMatchObject([
      { origin: doors[0], controllable: false, deviceLabel: expect.stringMatching(/Android|Pixel/) },
    ]);
    expect(await call("page_snapshot")).toContain('heading "Shop"');
    expect(await status(link)).toBe(403);
  });

  test("keeps its pass from the app's scripts and server, and the app's cookie works", async () => {
    pass = (await context.cookies()).find(({ name }) => name.startsWith("aiti_pass"));
    expect(await page.evaluate("document.cookie")).toBe("cart=1");
    expect(await page.evaluate("fetch('/cookies').then((response) => response.text())")).toBe("cart=1");
  });

  test("is signed in, and sends the agent a message", async () => {
    await call("aiti_hello");
    const cockpit = await openCockpit(page);
    await cockpit.getByRole("textbox", { name: "Message" }).fill("The coupon field is too small");
    await cockpit.getByRole("button", { name: "Send", exact: true }).tap();
    await expect.poll(() => call("aiti_inbox")).toContain("The coupon field is too small");
  });

  const tap = (name) => cockpitIn(page).getByRole("button", { name, exact: true }).tap();

  test("picks an element with a tap", async () => {
    await tap("Pick element");
    await page.locator("aiti-ui [role=status]", { hasText: /element/i }).waitFor();
    const { x, y } = await page.getByLabel("Coupon").boundingBox();
    await page.touchscreen.tap(x + 4, y + 4);
    await expect
      .poll(() => cockpitIn(page).getByRole("textbox", { name: "Message" }).inputValue())
      .toContain("[element1]");
  });

  test("grants control, and is driven", async () => {
    const acted = call("page_act", { steps: [{ do: "fill", role: "textbox", value: "SAVE10" }] });
    await tap("Approve");
    await acted;
    expect(await page.getByLabel("Coupon").inputValue()).toBe("SAVE10");
  });

  test("is copied into aiti's browser on the laptop, without its pass", async () => {
    const asked = call("page_open", { from: doors[0] });
    await tap("Approve");
    expect(parsed(await asked)).toMatchObject({ url: `http://localhost:${proxy.port}/`, copied: { cookies: 1 } });
    await call("page_exec", { cmd: "Page.close" });
  });

  test("answers a question", async () => {
    const asked = call("user_choose", { prompt: "Which size?", choices: ["Small", "Large"] });
    await tap("Large");
    expect(parsed(await asked)).toMatchObject({ status: "answered", value: { index: 1 } });
  });

  test("sends a redrawn screenshot", async () => {
    const asked = call("page_exec", { cmd: "Page.captureScreenshot" });
    await tap("Capture");
    await cockpitIn(page).getByText("Redrawn from the DOM").waitFor();
    await tap("Send screenshot");
    expect(await asked).toContain("redraw");
  });

  test("is not taken for the laptop, pass or not", async () => {
    const cookie = `${pass.name}=${pass.value}`;
    const claims = { cookie, origin: "http://localhost:3000", "x-forwarded-for": "127.0.0.1" };
    expect(await fromPhone(HELLO, `${doors[1]}/aiti/bridge/page`, claims)).toBe("unadmitted");
    expect(await status(`${doors[1]}/aiti/bridge/history`, { cookie })).toBe(401);
    expect(await status(doors[0], { cookie, host: "other.example" })).toBe(403);
  });

  test("gets another link on Enter", async () => {
    proxy.child.stdin.write("\n");
    expect(await status(await proxy.printed(/Phone:.*Phone: +(\S+)\n/s))).toBe(303);
  });
});
