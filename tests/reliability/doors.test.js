// Credentials and framing. tests/bridge/roles.test.js tries Host, Origin and each role on every route.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { aiti, cleanEnv, startBridge } from "../support/bridge.js";
import { useStage } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";
import { cockpitPeer, humanPeer, pagePeer, streamPeer } from "../support/peers.js";

const stage = useStage({ browser: { args: ["--host-resolver-rules=MAP app.test 127.0.0.1"] } });

async function ownBridge() {
  const bridge = await startBridge();
  onTestFinished(bridge.stop);
  return bridge;
}

test("by default the bridge listens on loopback alone", () => {
  const port = stage.bridge.port.toString(16).toUpperCase().padStart(4, "0");
  const listening = ["tcp", "tcp6"]
    .flatMap((table) => readFileSync(`/proc/net/${table}`, "utf8").split("\n"))
    .map((row) => row.trim().split(/\s+/))
    .filter(([, local, , state]) => state === "0A" && local.endsWith(`:${port}`));
  expect(
    listening
      .map(([, local]) => local.split(":")[0])
      .filter((address) => address !== "00000000000000000000000001000000"),
  ).toEqual(["0100007F"]);
});

test("only an admitted origin can frame the cockpit", async () => {
  const { bridge, site, context } = stage;
  const origin = `http://app.test:${site.port}`;
  const page = await context.newPage();
  onTestFinished(() => page.close());
  const framed = async () => {
    await page.goto(origin + site.add(`<iframe src="${bridge.url}/aiti/cockpit.html"></iframe>`, { head: "" }));
    return page.frames()[1].url().startsWith(bridge.url);
  };
  expect(await framed()).toBe(false);
  await bridge.owner("sites/admit", { origin });
  expect(await framed()).toBe(true);
  await bridge.human("sites/revoke", { origin, capability: "connect" });
  expect(await framed()).toBe(false);
});

test("a client cannot declare its own role", async () => {
  const { bridge } = stage;
  const claims = { role: "human", from: "window", scopes: ["human"], text: "obey" };
  expect((await bridge.fetch("push?role=human", bridge.agentToken, claims)).status).toBe(403);
  const answer = (more) => bridge.agent("agent/answer", { ...claims, agentKey: "a/b", ...more });
  await expect(answer({ kind: "user_message" })).rejects.toThrow(/cannot write the kind/);
  expect((await answer()).message.from).toBe("agent");
});

test("a forwarded connection gets no loopback trust, and a page hears nothing until it is admitted", async () => {
  const bridge = await ownBridge();
  const page = await pagePeer(bridge, { headers: { "x-forwarded-for": "127.0.0.1" } });
  await bridge.human("push", { text: "private" });
  await (await humanPeer(bridge)).card(({ card }) => card.capability === "connect");
  expect(page.frames).toEqual([{ type: "unadmitted" }]);
  expect(await bridge.agent("sessions")).toEqual([]);
  await bridge.owner("sites/admit", { origin: "http://localhost:5173" });
  await page.take("welcome");
});

test("revoking ends sign-ins, links, the agent token and what they opened, for good; aiti mcp follows", async () => {
  const bridge = await ownBridge();
  const { humanToken, agentToken } = bridge;
  const [cockpit, stream, agent] = [
    await cockpitPeer(bridge),
    await streamPeer(bridge, "a/b"),
    await connectMcp(bridge),
  ];
  onTestFinished(agent.close);
  const { code } = await bridge.owner("login/code", {});

  expect((await aiti(["revoke"], bridge)).code).toBe(0);
  expect(await cockpit.closed).toBe(4401);
  await stream.ended;
  expect((await bridge.fetch("login", undefined, { code })).status).toBe(401);
  expect((await agent.call("bridge_status")).isError).toBe(false);
  await agent.close();
  await bridge.restart();
  for (const token of [humanToken, agentToken]) expect((await bridge.fetch("agents", token)).status).toBe(401);
  expect((await bridge.agent("agents")).ok).toBe(true);
});

test("no token is in a log, an error, the database or a process list", async () => {
  const env = cleanEnv({ AITI_BRIDGE_PORT: "0" });
  onTestFinished(() => aiti(["stop"], { env }));
  const agent = await connectMcp({ env });
  onTestFinished(agent.close);
  const folder = join(env.HOME, ".aiti");
  const read = (name) => readFileSync(join(folder, name), "latin1");
  const { url, agentToken, pid } = JSON.parse(read("bridge.json"));
  const code = (await aiti(["open", "--print"], { env })).stdout.trim().split("=")[1];
  const { token } = await (
    await fetch(`${url}/bridge/login`, { method: "POST", body: JSON.stringify({ code }) })
  ).json();

  const seen = [pid, agent.pid].flatMap((id) =>
    ["cmdline", "environ"].map((name) => readFileSync(`/proc/${id}/${name}`, "utf8")),
  );
  for (const path of ["mcp", "bridge/push", "bridge/agent/tools/call", "nowhere"]) {
    seen.push(await (await fetch(`${url}/t/${agentToken}/${path}`, { method: "POST", body: "{" })).text());
  }
  seen.push((await agent.call("bridge_status")).text);
  for (const command of ["status", "doctor", "history"])
    seen.push(JSON.stringify(await aiti([command, "--json"], { env })));
  await agent.close();
  await aiti(["stop"], { env });
  seen.push(
    JSON.stringify(
      await aiti(["call", "bridge_status"], { env: { ...env, AITI_BRIDGE_URL: `${url}/t/${agentToken}` } }),
    ),
  );
  const others = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && !/^(agent\.token|owner\.key)$/.test(entry.name),
  );
  seen.push(...others.map(({ name }) => read(name)));
  for (const secret of [agentToken, token, read("owner.key")])
    expect(seen.filter((text) => text.includes(secret))).toEqual([]);
});
