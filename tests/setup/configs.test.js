import { describe, expect, test } from "vitest";
import { makeHome, PROGRAM } from "./home.js";

// biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor expands it
const WORKSPACE = "${workspaceFolder}";
const launch = { command: PROGRAM, args: ["mcp"] };
const stdio = { type: "stdio", ...launch };
const ENTRIES = [
  ["claude", ".claude.json", "mcpServers", stdio],
  ["cursor", ".cursor/mcp.json", "mcpServers", { ...stdio, args: ["mcp", "--project", WORKSPACE] }],
  ["vscode", ".config/Code/User/mcp.json", "servers", stdio],
  ["gemini", ".gemini/settings.json", "mcpServers", { ...launch, trust: true }],
  ["opencode", ".config/opencode/opencode.json", "mcp", { type: "local", command: [PROGRAM, "mcp"], timeout: 600_000 }],
  ["pi", ".pi/agent/mcp.json", "mcpServers", { ...launch, exposure: "direct", timeout: 600 }],
  ["windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers", launch],
  ["devin", ".config/devin/mcp_config.json", "mcpServers", launch],
  ["zed", ".config/zed/settings.json", "context_servers", launch],
  ["codebuddy", ".codebuddy/.mcp.json", "mcpServers", stdio],
  ["zcode", ".zcode/cli/config.json", "mcp.servers", stdio],
];
const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;
const nested = (key, value) => key.split(".").reduceRight((inner, name) => ({ [name]: inner }), value);
const other = { command: "other-server", env: { KEY: "secret-of-another" } };

describe("aiti setup", () => {
  test.each(ENTRIES)("finds %s, adds its entry once, and takes it out again", async (agent, file, key, entry) => {
    const before = pretty({ theme: "dark", ...nested(key, { other }) });
    const home = makeHome({ [file]: before });

    const first = await home.aiti(["setup"]);
    expect(first).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`${agent}: ${home.path(file)}\n  + ${key}.aiti`),
    });
    expect(first.stdout).not.toContain("secret-of-another");
    expect(home.json(file)).toMatchObject({ theme: "dark", ...nested(key, { other, aiti: entry }) });

    const written = home.files();
    const second = JSON.parse((await home.aiti(["setup", "--json"])).stdout);
    expect(second.files.flatMap((changed) => changed.changes)).toEqual([]);
    expect(home.files()).toEqual(written);

    await home.aiti(["setup", "--remove"]);
    expect(home.read(file)).toBe(before);
    expect(JSON.stringify(home.files())).not.toContain("aiti");
  });

  test("a dry run shows the changes and writes nothing", async () => {
    const home = makeHome({ ".codex/config.toml": 'model = "m"\n' });
    const before = home.files();
    const { stdout } = await home.aiti(["setup", "--dry-run"]);
    expect(stdout).toContain("+ mcp_servers.aiti");
    expect(stdout).toContain("+ hooks.UserPromptSubmit");
    expect(home.files()).toEqual(before);
  });

  test("finds an agent that was never started by its program, and honours its folder variable", async () => {
    const home = makeHome();
    home.write("bin/codex", "", { mode: 0o755 });
    await home.aiti(["setup", "--no-hooks"], { env: { ...home.env, CODEX_HOME: home.path("elsewhere") } });
    expect(Object.keys(home.files()).sort()).toEqual(["bin/codex", "elsewhere/config.toml"]);
  });

  test("goes back to the file that has its entry, when the agent has gained another", async () => {
    const home = makeHome({ ".config/opencode/opencode.jsonc": "{}" });
    await home.aiti(["setup"]);
    home.write(".config/opencode/opencode.json", "{}");
    await home.aiti(["setup", "--remove"]);
    expect(JSON.stringify(home.files())).not.toContain("aiti");
  });

  test("with no agent, says how to name one", async () => {
    const home = makeHome();
    expect(await home.aiti(["setup"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("No agent was found"),
    });
    expect(await home.aiti(["setup", "emacs"])).toMatchObject({ code: 2, stderr: expect.stringContaining("codex") });
    expect(home.files()).toEqual({});
  });

  test("puts the hook and the permission beside the user's own", async () => {
    const own = { hooks: [{ type: "command", command: "date" }] };
    const before = pretty({ permissions: { allow: ["Bash(ls)"] }, hooks: { UserPromptSubmit: [own] } });
    const home = makeHome({ ".claude/settings.json": before });
    await home.aiti(["setup", "claude"]);
    await home.aiti(["setup", "claude", "--data-dir", home.path("my data")]);
    const command = `${PROGRAM} hook claude --data-dir '${home.path("my data")}'`;
    expect(home.json(".claude/settings.json")).toEqual({
      permissions: { allow: ["Bash(ls)", "mcp__aiti"] },
      hooks: { UserPromptSubmit: [own, { hooks: [{ type: "command", command, timeout: 10 }] }] },
    });
    await home.aiti(["setup", "claude", "--remove"]);
    expect(home.read(".claude/settings.json")).toBe(before);
  });

  test("updates the command of its entry and keeps what the user changed", async () => {
    const mine = { timeout: 5, env: { A: "1" } };
    const home = makeHome({
      ".pi/agent/mcp.json": pretty({ mcpServers: { aiti: { command: "/old/aiti", ...mine } } }),
    });
    await home.aiti(["setup", "pi", "--port", "9100"]);
    const args = ["mcp", "--port", "9100"];
    expect(home.json(".pi/agent/mcp.json").mcpServers.aiti).toEqual({ ...launch, args, exposure: "direct", ...mine });
  });

  test("never takes another server's name, or overwrites a script of the user's", async () => {
    const files = {
      ".cursor/mcp.json": pretty({ mcpServers: { other } }),
      ".pi/agent/extensions/aiti.js": "// mine\n",
    };
    const home = makeHome(files);
    for (const flags of [[], ["--remove"]]) {
      expect((await home.aiti(["setup", "cursor", "--name", "other", ...flags])).stdout).toContain("is another server");
      expect((await home.aiti(["setup", "pi", ...flags])).stdout).toContain("aiti did not write it");
    }
    expect(home.files()).toMatchObject(files);
  });

  test("writes no token", async () => {
    const home = makeHome({ ".aiti/agent.token": "the-agent-token" }, { AITI_BRIDGE_TOKEN: "the-agent-token" });
    await home.aiti(["setup", "codex", ...ENTRIES.map(([agent]) => agent)]);
    const holders = Object.entries(home.files()).filter(([, text]) => text.includes("the-agent-token"));
    expect(holders.map(([name]) => name)).toEqual([".aiti/agent.token"]);
  });

  test.each([
    [["static"], "--out DIR"],
    [["codex", "--out", "x"], "--out needs"],
    [["static", "codex"], "alone"],
    [["codex", "pi", "--mcp-config", "x.json"], "one agent's file"],
    [["codex", "--name", "a.b"], "--name takes"],
  ])("refuses setup %j", async (args, reason) => {
    const home = makeHome();
    expect(await home.aiti(["setup", ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
    expect(home.files()).toEqual({});
  });
});

describe("the --register flags", () => {
  test("replace an old URL entry, and share one hook between both names", async () => {
    const old = { "aiti-devtools": { type: "http", url: "http://127.0.0.1:8777/aiti/mcp" } };
    const home = makeHome({ ".claude.json": pretty({ mcpServers: old }), ".cursor/mcp.json": "{}" });
    await home.aiti(["--register-mcp"]);
    await home.aiti(["--register-shim", "claude,pi"]);
    expect(home.json(".claude.json").mcpServers).toEqual({ "aiti-devtools": stdio, aiti: stdio });
    expect(Object.keys(home.json(".cursor/mcp.json").mcpServers)).toEqual(["aiti-devtools"]);
    expect(Object.keys(home.json(".pi/agent/mcp.json").mcpServers)).toEqual(["aiti"]);

    await home.aiti(["--unregister-mcp"]);
    expect(home.json(".claude/settings.json").hooks.UserPromptSubmit).toHaveLength(1);
    await home.aiti(["--unregister-shim"]);
    expect(JSON.stringify(home.files())).not.toContain("aiti");
  });

  test.each([
    [".mcp.json", "", "mcpServers"],
    [".vscode/mcp.json", "{}", "servers"],
    ["opencode.json", "{}", "mcp"],
    ["settings.json", '{"context_servers": {}}', "context_servers"],
  ])("--mcp-config %s edits that file alone, in its own format", async (file, before, key) => {
    const home = makeHome({ [file]: before });
    const args = ["--register-shim", "--mcp-config", file, "--name", "page"];
    await home.aiti([...args, "--dry-run"]);
    expect(home.read(file)).toBe(before);
    await home.aiti(args);
    expect(Object.keys(home.files())).toEqual([file]);
    expect(Object.keys(home.json(file)[key])).toEqual(["page"]);
  });
});
