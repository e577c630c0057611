// How each tool is started, and its quickest documented way to do each thing. All are black boxes on MCP stdio.
// `look` is a complete snapshot. `click` returns text that must show the click's effect.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { BIN, cleanEnv, ROOT, startBridge, tempDir } from "../../tests/support/bridge.js";
import { serveApps } from "./apps.mjs";
import { startBrowser } from "./browser.mjs";

const CALL_LIMIT_MS = 45_000;
const installed = (name) => join(ROOT, "bench/node_modules/.bin", name);

export const CONTENDERS = {
  aiti: {
    async launch() {
      const bridge = await startBridge();
      const scriptTag = `<script src="${bridge.url}/aiti/aiti-launcher.js"></script>`;
      return { command: BIN, args: ["mcp"], env: bridge.env, bridge, scriptTag };
    },
    drive(call) {
      const act = (...steps) => call("page_act", { steps });
      return {
        reportsEffects: true,
        evaluate: (expression) => call("page_exec", { cmd: "Runtime.evaluate", args: { expression } }),
        look: () => call("page_snapshot", { maxTokens: 10_000_000 }),
        click: (ref) => act({ do: "click", ref }),
        clickEach: (...refs) => act(...refs.map((ref) => ({ do: "click", ref }))),
        enterEach: (ref, texts) =>
          act(
            ...texts.flatMap((value) => [
              { do: "fill", ref, value },
              { do: "press", value: "Enter" },
            ]),
          ),
      };
    },
  },

  "chrome-devtools-mcp": {
    launch: (browser) => ({
      command: installed("chrome-devtools-mcp"),
      args: ["--browserUrl", browser.url, "--no-usage-statistics", "--no-performance-crux"],
      env: cleanEnv({ CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" }),
    }),
    drive(callAnyPage) {
      const call = (tool, args) => callAnyPage(tool, { pageId: 1, ...args });
      return {
        evaluate: (code) => call("evaluate_script", { function: `() => ${code}`, waitForStableDom: false }),
        look: () => call("take_snapshot"),
        click: (uid) => call("click", { uid, includeSnapshot: true }),
        async clickEach(...uids) {
          for (const uid of uids) await call("click", { uid });
        },
        // The field has the focus already.
        async enterEach(_uid, texts) {
          for (const text of texts) await call("type_text", { text, submitKey: "Enter" });
        },
      };
    },
  },

  "@playwright/mcp": {
    launch: (browser) => ({
      command: installed("playwright-mcp"),
      args: ["--cdp-endpoint", browser.url, "--timeout-settle", "0", "--snapshot-mode", "none"],
      env: cleanEnv(),
    }),
    drive: (call) => ({
      evaluate: (code) => call("browser_evaluate", { function: `() => ${code}` }),
      look: () => call("browser_snapshot"),
      click: (target) => call("browser_click", { target }).then(() => call("browser_snapshot")),
      async clickEach(...targets) {
        for (const target of targets) await call("browser_click", { target });
      },
      async enterEach(target, texts) {
        for (const text of texts) await call("browser_type", { target, text, submit: true });
      },
    }),
  },

  "agent-browser": {
    launch: (browser) => ({
      command: installed("agent-browser"),
      args: ["mcp"],
      env: cleanEnv({
        AGENT_BROWSER_CDP: browser.port,
        AGENT_BROWSER_NO_VERSION_CHECK: "1",
        // Ends its daemon if the run is interrupted.
        AGENT_BROWSER_IDLE_TIMEOUT_MS: "120000",
      }),
    }),
    drive(call) {
      // Its default leaves out all text, the todos' titles included.
      const look = () => call("agent_browser_snapshot", { interactive: false });
      const click = (ref) => call("agent_browser_click", { selector: `@${ref}` });
      return {
        evaluate: (script) => call("agent_browser_eval", { script }),
        look,
        click: (ref) => click(ref).then(look),
        async clickEach(...refs) {
          for (const ref of refs) await click(ref);
        },
        async enterEach(ref, texts) {
          for (const text of texts) {
            await call("agent_browser_fill", { selector: `@${ref}`, text });
            await call("agent_browser_press", { key: "Enter" });
          }
        },
        quit: () => call("agent_browser_close"),
      };
    },
  },
};

export async function startContender(name) {
  const browser = await startBrowser();
  const { bridge, scriptTag, ...program } = await CONTENDERS[name].launch(browser);
  const apps = await serveApps(scriptTag);
  const client = new Client({ name: "bench", version: "1.0.0" });
  const stdio = new StdioClientTransport({ ...program, cwd: tempDir("project"), stderr: "ignore" });
  await client.connect(stdio);
  /** The text of each result since this was last emptied. */
  const received = [];

  async function call(tool, args = {}) {
    const result = await client.callTool({ name: tool, arguments: args }, undefined, { timeout: CALL_LIMIT_MS });
    const text = result.content.map((part) => part.text ?? "").join("\n");
    if (result.isError) throw new Error(`${tool}: ${text}`);
    received.push(text);
    return text;
  }

  const contender = {
    name,
    browser,
    bridge,
    apps,
    pid: stdio.pid,
    tools: (await client.listTools()).tools,
    received,
    ...CONTENDERS[name].drive(call),
    open: (path, ready) => browser.visit(apps + path, ready),
    async stop() {
      if (contender.stopped) return;
      contender.stopped = true;
      await contender.quit?.().catch(() => {});
      await browser.stop();
      await client.close();
      await bridge?.stop();
    },
  };
  return contender;
}
