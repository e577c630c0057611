import { createRequire } from "node:module";
import { afterAll, beforeAll, expect, test } from "vitest";
import { aiti, BIN, run, startBridge } from "../support/bridge.js";

const { marked } = createRequire(new URL("../../web/", import.meta.url))("marked");
const AWKWARD = "ÉTÉ \u001b[2J <img src=x>\n````\n# heading\n![a](http://127.0.0.1/a.png)";
const TEXTS = [...Array.from({ length: 210 }, (_, index) => `note ${index}`), AWKWARD];

let bridge;
const history = async (...args) => (await aiti(["history", ...args], { env: bridge.env })).stdout;
const texts = async (...args) => JSON.parse(await history("--json", ...args)).map((message) => message.text);

beforeAll(async () => {
  bridge = await startBridge();
  for (const text of TEXTS) await bridge.human("push", { text, to: "bot/one" });
  await bridge.agent("agent/answer", { agentKey: "other/two", text: "an answer", kind: "`<b>\nkind" });
  await bridge.call("bridge_status");
});
afterAll(() => bridge.stop());

test("exports everything as JSONL, in order and unchanged", async () => {
  const lines = (await history("--format", "jsonl")).trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).text)).toEqual([...TEXTS, "an answer"]);
});

test("searches in any case, and narrows by agent, count and kind", async () => {
  expect(await texts("été")).toEqual([AWKWARD]);
  expect(await texts("NOTE", "20", "-n", "2")).toEqual(["note 208", "note 209"]);
  expect(await texts("--agent", "bot", "--limit", "205")).toEqual(TEXTS.slice(-205));
  expect(await texts("absent")).toEqual([]);
  expect(await texts("--agent", "test")).toEqual([]);
  expect(JSON.parse(await history("--json", "--tools", "-n", "1"))).toMatchObject([{ kind: "agent_tool" }]);
});

test("text stays text, in the terminal and in Markdown", async () => {
  const shown = await history();
  expect(shown).toContain("    ÉTÉ \\u001b[2J <img src=x>\n");
  expect(shown.match(/^\S/gm)).toHaveLength(50);

  const html = marked(await history("--format", "markdown", "-n", "2"));
  expect(new Set(html.match(/<\w+/g))).toEqual(new Set(["<h1", "<h2", "<code", "<pre"]));
  expect(html.match(/<h\d/g)).toHaveLength(3);
  expect(html).toContain("&lt;img src=x&gt;");
});

test("a reader that stops early is no error", async () => {
  const piped = await run("bash", ["-o", "pipefail", "-c", '"$0" history --json | head -1', BIN], { env: bridge.env });
  expect(piped).toMatchObject({ code: 0, stderr: "" });
});

test("bash completes commands and setup's targets", async () => {
  const script = `source <("$0" completions bash)
    offer() { COMP_WORDS=(aiti "$@"); COMP_CWORD=$#; _aiti aiti "\${COMP_WORDS[$#]}" "\${COMP_WORDS[$# - 1]}"; echo "\${COMPREPLY[@]}"; }
    offer doc; offer setup wind`;
  expect((await run("bash", ["-c", script, BIN])).stdout).toBe("doctor\nwindsurf\n");
  const zsh = JSON.parse((await aiti(["completions", "zsh", "--json"])).stdout);
  expect(zsh).toEqual({ shell: "zsh", script: expect.stringContaining("#compdef aiti") });
});
