// How each tool is started, and its quickest documented way to do each thing. All are black boxes on MCP stdio.
// `launch` joins a Chromium that runs already, and `launchAlone` has the tool start its own.
// `look` is a complete snapshot. `click` returns text that must show the click's effect.

import { join } from "node:path";
import { BIN, cleanEnv, ROOT, startBridge } from "../../tests/support/bridge.js";

const installed = (name) => join(ROOT, "bench/node_modules/.bin", name);

export const OWN_BROWSER = "aiti's browser";

function driveAiti(call) {
  const act = (...steps) => call("page_act", { steps });
  return {
    isAiti: true,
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
}

const agentBrowser = (env) => ({
  command: installed("agent-browser"),
  args: ["mcp"],
  // The timeout ends its daemon if the run is interrupted.
  env: cleanEnv({ ...env, AGENT_BROWSER_NO_VERSION_CHECK: "1", AGENT_BROWSER_IDLE_TIMEOUT_MS: "120000" }),
});

export const CONTENDERS = {
  aiti: {
    async launch() {
      const bridge = await startBridge();
      const scriptTag = `<script src="${bridge.url}/aiti/aiti-launcher.js"></script>`;
      return { command: BIN, args: ["mcp"], env: bridge.env, bridge, scriptTag };
    },
    drive: driveAiti,
  },

  [OWN_BROWSER]: {
    async launchAlone(chromium) {
      const bridge = await startBridge({ env: { AITI_BROWSER: chromium } });
      return { command: BIN, args: ["mcp"], env: bridge.env, bridge };
    },
    drive: (call) => ({
      ...driveAiti(call),
      goTo: (url) => call("page_open", { url }),
      screenshot: () => call("page_exec", { cmd: "Page.captureScreenshot" }),
    }),
  },

  "chrome-devtools-mcp": {
    launch: (browser) => ({
      command: installed("chrome-devtools-mcp"),
      args: ["--browserUrl", browser.url, "--no-usage-statistics", "--no-performance-crux"],
      env: cleanEnv({ CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" }),
    }),
    launchAlone: (chromium) => ({
      command: installed("chrome-devtools-mcp"),
      args: [
        "--headless",
        "--isolated",
        "--executablePath",
        chromium,
        "--no-usage-statistics",
        "--no-performance-crux",
      ],
      env: cleanEnv({ CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" }),
    }),
    drive(callAnyPage) {
      const call = (tool, args) => callAnyPage(tool, { pageId: 1, ...args });
      return {
        evaluate: (code) => call("evaluate_script", { function: `() => ${code}`, waitForStableDom: false }),
        look: () => call("take_snapshot"),
        goTo: (url) => call("navigate_page", { url }),
        screenshot: () => call("take_screenshot"),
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
    launchAlone: (chromium) => ({
      command: installed("playwright-mcp"),
      args: [
        "--headless",
        "--isolated",
        "--executable-path",
        chromium,
        "--timeout-settle",
        "0",
        "--snapshot-mode",
        "none",
      ],
      env: cleanEnv(),
    }),
    drive: (call) => ({
      goTo: (url) => call("browser_navigate", { url }),
      screenshot: () => call("browser_take_screenshot", { type: "png" }),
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
    launch: (browser) => agentBrowser({ AGENT_BROWSER_CDP: browser.port }),
    launchAlone: (chromium) => agentBrowser({ AGENT_BROWSER_EXECUTABLE_PATH: chromium }),
    drive(call) {
      // Its default leaves out all text, the todos' titles included.
      const look = () => call("agent_browser_snapshot", { interactive: false });
      const click = (ref) => call("agent_browser_click", { selector: `@${ref}` });
      return {
        evaluate: (script) => call("agent_browser_eval", { script }),
        look,
        goTo: (url) => call("agent_browser_open", { url }),
        screenshot: () => call("agent_browser_screenshot"),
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
