// Config files as people really save them.

import { chmodSync, lstatSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { makeHome, PROGRAM } from "./home.js";

const ZED = ".config/zed/settings.json";
const CODEX = ".codex/config.toml";
const CLAUDE = ".claude/settings.json";
const JSONC = `// 我的设置
{
  /* first */
  "theme": "One Dark", // beside
  "size": 1.50,
  "context_servers": {
    "other": { "command": "x" }, // keep me
    // "old": { "command": "y" },
  },
}
`;
const TOML = `# 我的设置
model = 'm' # beside

[mcp_servers.other]
command = "x"

# about the profile
[profiles.fast]
model = "f"
`;
const crlf = (text) => text.replaceAll("\n", "\r\n");

test.each([
  ["comments and trailing commas", ZED, JSONC],
  ["CRLF", ZED, crlf(JSONC)],
  ["a BOM", ZED, `\ufeff${JSONC}`],
  ["tabs", ZED, '{\n\t"theme": "x"\n}\n'],
  ["no last line end", ZED, '{\n    "theme": "x"\n}'],
  ["a comment after the last value", ZED, '{\n  "theme": "x" // why\n}\n'],
  ["a list of servers that holds only a comment", ZED, '{\n  "a": 1,\n  "context_servers": {\n    // none\n  }\n}\n'],
  ["one line", ZED, '{"theme":"x"}'],
  ["one line with spaces and a trailing comma", ZED, '{ "context_servers": { "other": { "command": "x" }, } }\n'],
  ["one line with no servers", ZED, '{"context_servers":{}}'],
  ["a list on one line", CLAUDE, '{\n  "permissions": { "allow": ["Bash(ls)"] },\n  "hooks": { "Stop": [] }\n}\n'],
  ["half an emoji", ZED, '{\n  "cut \\ud83d": "\\udc00 \\\\ud83d \\ud83d\\ude00"\n}\n'],
  ["TOML", CODEX, TOML],
  ["TOML with no last line end", CODEX, TOML.trimEnd()],
  ["TOML whose last comment has no line end", CODEX, `${TOML}# model = "g"`],
  ["TOML with a BOM and CRLF", CODEX, `\ufeff${crlf(TOML)}`],
  ["TOML that ends in a comment", CODEX, `${TOML}# model = "g"\n`],
  ["TOML with dotted keys", CODEX, 'mcp_servers.other.command = "x"\nmodel = "m"\n'],
  ["TOML with an inline table", CODEX, 'mcp_servers = { other = { command = "x" } }\n'],
])("%s: adding and removing gives back the same bytes", async (_name, file, before) => {
  const home = makeHome({ [file]: before });
  expect((await home.aiti(["setup"])).code).toBe(0);
  const added = home.read(file);
  expect(added).toContain(PROGRAM);
  expect(added.startsWith("\ufeff")).toBe(before.startsWith("\ufeff"));
  expect(/(?<!\r)\n/.test(added)).toBe(/(?<!\r)\n/.test(before));

  await home.aiti(["setup"]);
  expect(home.read(file)).toBe(added);
  await home.aiti(["setup", "--remove"]);
  expect(home.read(file)).toBe(before);
});

test.each([
  [ZED, JSONC],
  [CODEX, TOML],
])("each line of %s keeps its own end", async (file, text) => {
  let line = 0;
  const before = text.replaceAll("\n", () => (line++ % 3 ? "\r\n" : "\n"));
  const home = makeHome({ [file]: before });
  await home.aiti(["setup"]);
  expect(home.read(file)).toContain(PROGRAM);
  await home.aiti(["setup", "--remove"]);
  expect(home.read(file)).toBe(before);
});

test.each(["", " \n", "\ufeff", "// nothing yet\n", "// nothing yet"])(
  "a file of only %j is filled",
  async (before) => {
    const home = makeHome({ [ZED]: before });
    await home.aiti(["setup"]);
    const added = home.read(ZED);
    expect(added).toContain(before.trim());
    expect(JSON.parse(added.replace(/^\ufeff|^\/\/.*/, "")).context_servers.aiti.command).toBe(PROGRAM);
  },
);

test("a symlink stays a link, and the file behind it keeps its mode", async () => {
  const home = makeHome({ "dotfiles/zed.json": JSONC });
  chmodSync(home.path("dotfiles/zed.json"), 0o640);
  for (const folder of [".config/zed", ".codex"]) mkdirSync(home.path(folder), { recursive: true });
  symlinkSync("../../dotfiles/zed.json", home.path(ZED));
  symlinkSync("../dotfiles/not-yet.toml", home.path(CODEX));
  await home.aiti(["setup"]);
  for (const link of [ZED, CODEX]) {
    expect(lstatSync(home.path(link)).isSymbolicLink()).toBe(true);
    expect(home.read(link)).toContain(PROGRAM);
  }
  expect(statSync(home.path(ZED)).mode & 0o777).toBe(0o640);
});

test.each([
  ["not valid JSON", ZED, '{\n  "a": 1\n  "b": 2\n}'],
  ["not valid JSON", ZED, '{"context_servers": {'],
  ["not valid JSON", ZED, "[".repeat(100_000)],
  ["top level is not an object", ZED, "[]"],
  ["`context_servers` is not an object", ZED, '{"context_servers": []}'],
  ["`context_servers` twice", ZED, '{"context_servers": {}, "context_servers": {}}'],
  ["not saved as UTF-8", ZED, Buffer.from("\ufeff{}", "utf16le")],
  ["read-only", ZED, "{}", 0o444],
  ["on line 2", CODEX, 'model = "m"\nkey = "secret-of-another\n'],
  ["`mcp_servers` is not a table", CODEX, "mcp_servers = 3\n"],
])("leaves a file alone and says why (%s), and goes on to the next agent", async (reason, file, contents, mode) => {
  const home = makeHome({ ".cursor/mcp.json": "{}" });
  home.write(file, contents, { mode });
  const before = home.files();
  const { code, stdout } = await home.aiti(["setup"]);
  expect(code).toBe(1);
  expect(stdout).toContain(reason);
  expect(stdout).not.toContain("secret-of-another");
  expect(home.files()).toEqual({ ...before, ".cursor/mcp.json": expect.stringContaining(PROGRAM) });
});
