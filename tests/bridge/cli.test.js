import { once } from "node:events";
import { copyFileSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { aiti, BIN, cleanEnv, ROOT, run, startBridge, tempDir } from "../support/bridge.js";
import { connectMcp } from "../support/mcp.js";
import { pagePeer } from "../support/peers.js";

/** A home with no bridge yet. One that a client starts there is stopped with the test. */
function freshHome(more) {
  const env = cleanEnv({ AITI_BRIDGE_PORT: "0", ...more });
  onTestFinished(() => aiti(["stop"], { env }));
  return { env, status: async () => JSON.parse((await aiti(["status", "--json"], { env })).stdout) };
}

async function otherProgram() {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url + JSON.stringify(request.headers));
    response.end('{"ok":true,"name":"aiti","proof":"none"}');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return { requests, port: server.address().port };
}

test("clients that start at once share one detached bridge, which stop ends and a call brings back", async () => {
  const { env, status } = freshHome();
  const agents = await Promise.all([1, 2, 3].map(() => connectMcp({ env })));
  await expect.poll(async () => (await status()).agents?.filter((agent) => agent.online).length).toBe(3);
  for (const name of ["bridge.json", "owner.key", "agent.token", "aiti.db"])
    expect(statSync(join(env.HOME, ".aiti", name)).mode & 0o777).toBe(0o600);
  const url = (await aiti(["url"], { env })).stdout;
  expect((await aiti(["stop"], { env })).stdout).toMatch(/stopped/);
  expect(await status()).toEqual({ running: false });
  expect((await agents[0].call("bridge_status")).isError).toBe(false);
  await Promise.all(agents.map((agent) => agent.close()));
  expect((await aiti(["url"], { env })).stdout.split("/t/")[1]).toBe(url.split("/t/")[1]);
});

test("a detached bridge gives way to a newer binary, on the same port, and never to an older one", async () => {
  const { env, status } = freshHome();
  const older = join(tempDir(), "aiti");
  copyFileSync(BIN, older);
  utimesSync(older, 1000, 1000);
  await run(older, ["url"], { env });
  const first = await status();
  await aiti(["url"], { env });
  const second = await status();
  await run(older, ["url"], { env });
  expect([second.pid === first.pid, second.url, (await status()).pid]).toEqual([false, first.url, second.pid]);
});

test("call prints a result without a page's escape codes, and fails when the tool does", async () => {
  const bridge = await startBridge();
  const hostile = "\u001b]0;title\u0007\u009b2J\u202e";
  await pagePeer(bridge, { title: hostile, answer: () => hostile });
  const call = (...args) => aiti(["call", ...args], bridge);
  for (const { stdout, code } of [
    await call("page_snapshot"),
    await call("page_exec", '{"cmd":"Page.getMeta"}'),
    await aiti(["status"], bridge),
  ]) {
    expect(code).toBe(0);
    expect([..."\u001b\u0007\u009b\u202e"].filter((letter) => stdout.includes(letter))).toEqual([]);
  }
  expect(JSON.parse((await call("page_exec", '{"cmd":"Page.getMeta"}')).stdout).result).toBe(hostile);
  expect(await call("nothing")).toMatchObject({ code: 1, stdout: expect.stringMatching(/There is no tool/) });
  expect(await call("page_snapshot", "{query}")).toMatchObject({ code: 1, stderr: expect.stringMatching(/not JSON/) });
  expect((await call("page_snapshot", '{"query":"cut \\ud83d"}')).code).toBe(0);
  expect((await aiti(["serve"], bridge)).stderr).toMatch(/running already/);
  await bridge.stop();
});

test("a sign-in link works once, and a short code signs in the cockpit that shows it", async () => {
  const bridge = await startBridge();
  const login = async (code) => (await bridge.fetch("login", undefined, { code })).status;
  const code = (await aiti(["open", "--print"], bridge)).stdout.match(/^http:.*\/aiti\/cockpit\.html#code=(\w+)\n$/)[1];
  expect([await login(code), await login(code), await login("guess")]).toEqual([200, 401, 401]);
  const pairing = await bridge.agent("pair/start", {});
  expect(await login(pairing.code)).toBe(401);
  expect((await aiti(["open", "AAAA-AAAA"], bridge)).stderr).toMatch(/No cockpit shows that code/);
  await aiti(["open", pairing.code.toLowerCase()], bridge);
  expect(await login((await bridge.agent("pair/wait", pairing)).code)).toBe(200);
  await bridge.stop();
});

test("open, revoke and stop report as JSON", async () => {
  const bridge = await startBridge();
  const report = async (...args) => JSON.parse((await aiti([...args, "--json"], bridge)).stdout);
  expect((await report("open")).link).toContain("#code=");
  expect(await report("revoke", "sign-ins")).toEqual({ signInsRevoked: 1, agentTokenReplaced: false });
  expect([await report("stop"), await report("stop")]).toEqual([{ stopped: true }, { stopped: false }]);
});

test("a busy port is named, and its holder is left alone", async () => {
  const { port } = await otherProgram();
  const { env } = freshHome({ AITI_BRIDGE_PORT: String(port) });
  const message = new RegExp(`Another program uses port ${port}.*--port`);
  expect(await aiti(["serve"], { env })).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  const agent = await connectMcp({ env });
  expect(await agent.call("bridge_status")).toMatchObject({ isError: true, text: expect.stringMatching(message) });
  await agent.close();
  expect((await fetch(`http://127.0.0.1:${port}`)).ok).toBe(true);
});

test("an unusable data directory is named", async () => {
  const file = join(tempDir(), "file");
  writeFileSync(file, "");
  for (const command of ["serve", "url"]) {
    const { code, stderr } = await aiti([command, "--port", "0", "--data-dir", join(file, "data")]);
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/^aiti: Cannot write to the data directory .*--data-dir.*\n$/),
    ]);
  }
});

test("a build without npm says what to install", async () => {
  const [folder, out] = [tempDir(), tempDir()];
  const recipe = join(folder, "build");
  const compiled = await run("rustc", ["--edition=2024", "build.rs", "-o", recipe], { cwd: ROOT, env: process.env });
  expect(compiled.code, compiled.stderr).toBe(0);
  const { stdout } = await run(recipe, [], { cwd: ROOT, env: { PATH: folder, OUT_DIR: out } });
  expect(stdout).toMatch(/^cargo::error=Could not run `npm`.*needs Node 20\.19\+ with npm: install it/m);
});

test("a stored token never goes to a program that took the bridge's address", async () => {
  const bridge = await startBridge();
  await bridge.kill();
  const { port, requests } = await otherProgram();
  const url = `http://127.0.0.1:${port}`;
  writeFileSync(join(bridge.dataDir, "bridge.json"), JSON.stringify({ url, agentToken: bridge.agentToken, pid: 1 }));
  expect((await aiti(["status"], bridge)).stdout).toMatch(/No bridge is running/);
  expect((await aiti(["call", "bridge_status"], { env: { ...bridge.env, AITI_BRIDGE_URL: url } })).stderr).toMatch(
    /is not the one of/,
  );
  expect(requests).toHaveLength(2);
  for (const secret of [bridge.agentToken, bridge.ownerKey]) expect(requests.join()).not.toContain(secret);
});

test.each([
  ["types", "web/protocol/index.ts"],
  ["tools", "docs/tools.md"],
])("the generated %s are fresh (scripts/generate)", async (what, path) => {
  expect(readFileSync(join(ROOT, path), "utf8")).toBe((await aiti(["generate", what])).stdout);
});
