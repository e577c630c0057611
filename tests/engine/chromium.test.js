import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createServer } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { serveTodoMvc } from "../support/todomvc.js";
import { appHabits } from "./app-habits.js";
import { formCases, widgetCases } from "./library-cases.js";
import { plainCases } from "./plain-cases.js";
import { failure, refOf } from "./steps.js";
import { inChromium } from "./tabs.js";
import { widgetKinds } from "./widget-kinds.js";

const { open, mount, visit, stage } = inChromium();

plainCases(open);
widgetKinds(open);
appHabits(open);
formCases(mount);
widgetCases(mount);

test.each([
  ["react", "react-todos"],
  ["backbone", "todos-backbone-"],
])("TodoMVC in %s: add, tick, delete on hover, filter and clear, in few words", async (name, storageKey) => {
  const tab = await visit(serveTodoMvc(stage.site, name));
  await tab.act({ do: "wait", role: "textbox" });
  const ref = refOf(await tab.snapshot(), 'textbox "What needs to be done?"');
  const add = (value) => [
    { do: "fill", ref, value },
    { do: "press", value: "Enter" },
  ];
  const added = await tab.act(...["Buy milk", "Walk dog", "Pay rent"].flatMap(add));
  const [, first] = added.match(/listitem: Buy milk\n\+ +checkbox \[ref=(e\d+)\]/);
  const ticked = await tab.act({ do: "check", ref: first });
  expect(ticked).toContain('2 items left (was "3 items left")');
  const rest = await tab.act(
    { do: "hover", text: "Walk dog" },
    { do: "click", selector: ".destroy", nth: 1 },
    { do: "click", role: "link", name: "Active" },
    { do: "click", role: "button", name: "Clear completed" },
  );
  expect(rest).toMatch(/url: .*#\/active/);
  const stored = Object.entries(await tab.read("({ ...localStorage })")).filter(([key]) => key.startsWith(storageKey));
  expect(stored.flatMap(([, json]) => JSON.parse(json))).toMatchObject([{ title: "Pay rent", completed: false }]);
  expect((added + ticked + rest).length).toBeLessThan(1800);
});

test("CodeMirror takes a document longer than it renders, and gives it up again", async () => {
  const tab = await mount("editors.js", "CodeMirror");
  const text = Array.from({ length: 900 }, (_, line) => `  行 ${line} {`).join("\n");
  expect(await tab.act({ do: "fill", role: "textbox", value: text })).toContain("renders only part");
  expect(await tab.read("read()")).toBe(text);
  await tab.act({ do: "fill", selector: ".cm-editor", value: "short" });
  expect(await tab.read("read()")).toBe("short");
});

test("a ref that a hot reload replaced says so", async () => {
  const root = tempDir("vite");
  const write = (note) =>
    writeFileSync(
      join(root, "app.js"),
      `document.body.innerHTML = "<button>Buy</button><p>${note}</p>"; import.meta.hot.accept();`,
    );
  write("first");
  writeFileSync(join(root, "index.html"), `${stage.site.launcherTag()}<script type="module" src="/app.js"></script>`);
  const server = { host: "127.0.0.1", port: 0, watch: null };
  const vite = await createServer({ root, configFile: false, logLevel: "silent", server });
  onTestFinished(() => vite.close());
  await vite.listen();
  const tab = await visit(vite.resolvedUrls.local[0]);
  await tab.act({ do: "wait", text: "first" });
  const ref = refOf(await tab.snapshot(), 'button "Buy"');
  await expect.poll(() => vite.ws.clients.size).toBe(1);
  write("second");
  vite.watcher.emit("change", join(root, "app.js"));
  await tab.act({ do: "wait", text: "second", timeout: 60_000 });
  expect(await failure(tab, { do: "click", ref })).toMatch(/stale: .*hot reload of \/app\.js/);
});
