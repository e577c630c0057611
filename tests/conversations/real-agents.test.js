// The first minute with each real agent, in Chromium. Only the model is scripted.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { loginShellEnv } from "../support/agents.js";
import { aiti, startBridge, tempDir, until } from "../support/bridge.js";
import { launchBrowser, openCockpit, signIn } from "../support/browser.js";
import { startModel } from "../support/model.js";
import { isAlive, newProject } from "./support.js";

const sumLine = (amount) => `  return items.reduce((sum, item) => sum + ${amount}, 0);`;
const [WRONG, RIGHT] = [sumLine("item.price"), sumLine("item.price * item.quantity")];
const PATCH = ["*** Begin Patch", "*** Update File: basket.js", "@@", `-${WRONG}`, `+${RIGHT}`, "*** End Patch"];

/** How each agent's model edits a file, and runs a command. */
const AGENTS = {
  opencode: {
    edit: (filePath) => ({ tool: "edit", args: { filePath, oldString: WRONG, newString: RIGHT } }),
    run: (command) => ({ tool: "bash", args: { command, description: "Leaves a mark" } }),
  },
  Codex: {
    edit: () => ({ tool: "exec_command", args: { cmd: `apply_patch <<'END'\n${PATCH.join("\n")}\nEND` } }),
    run: (cmd) => ({
      tool: "exec_command",
      args: { cmd, sandbox_permissions: "require_escalated", justification: "" },
    }),
  },
  "Gemini CLI": {
    edit: (file_path) => ({
      tool: "replace",
      args: { file_path, instruction: "Count quantities", old_string: WRONG, new_string: RIGHT },
    }),
    run: (command) => ({ tool: "run_shell_command", args: { command } }),
  },
  pi: {
    edit: (path) => ({ tool: "edit", args: { path, edits: [{ oldText: WRONG, newText: RIGHT }] } }),
    run: (command) => ({ tool: "bash", args: { command } }),
  },
};

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function openDemo() {
  const [model, folder] = [await startModel(), tempDir("shop")];
  const bridge = await startBridge({ command: "demo", args: ["--dir", folder], env: loginShellEnv(model) });
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
  onTestFinished(() => Promise.all([context.close(), bridge.stop(), model.stop()]));
  context.setDefaultTimeout(60_000);
  await (await signIn(context, bridge)).close();
  const page = await context.newPage();
  await page.goto(bridge.child.output.stdout.match(/App +(\S+)/)[1]);
  const cockpit = await openCockpit(page);
  await page.getByRole("button", { name: "Dock to the side" }).click();
  return { model, folder, bridge, page, cockpit };
}

test.each(Object.keys(AGENTS))(
  "%s fixes the demo's bug, goes on, asks, is undone, resumes, and shows an error",
  async (title) => {
    const { model, folder, bridge, page, cockpit } = await openDemo();
    // In `.git`, so that the second turn has nothing to undo.
    const [basket, mark] = [join(folder, "basket.js"), join(folder, ".git/mark")];
    const original = readFileSync(basket, "utf8");
    const button = (name) => cockpit.getByRole("button", { name, exact: true });
    const draft = cockpit.getByRole("textbox", { name: "Message" });
    const total = (amount) => page.locator("#total", { hasText: amount }).waitFor();
    const agentCommand = async (word) =>
      JSON.parse((await aiti(["agent", word, "--json"], { cwd: folder, env: bridge.env })).stdout);
    // A request without tools asks for the session's title.
    const lastRequest = () => model.requests.findLast(({ tools }) => tools.length);

    async function send(text, ...moves) {
      model.script = ({ tools, results }) => (tools.length ? moves[results.length] : { text: "A title" });
      await draft.fill(text);
      await button("Send").click();
    }

    await button("Pick element").click();
    await page.getByText("Pick an element").waitFor();
    const { x, y, width, height } = await page.locator("#total").boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
    await until(async () => (await draft.inputValue()).includes("[element1]"));
    await send("[element1] is too low", { tool: "page_snapshot" }, AGENTS[title].edit(basket), { text: "Counted." });
    await button(`Start ${title}`).click();
    await total("$87.00");
    await cockpit.getByText("Counted.").waitFor();
    expect(lastRequest().prompt).toContain("#total");
    expect(lastRequest().results[0]).toContain("Check delivery");
    const [{ pid }] = (await agentCommand("list")).running;

    await send("Now leave a mark", AGENTS[title].run(`touch ${mark}`), { text: "Marked." });
    await button("Approve").waitFor();
    await cockpit.getByText(`touch ${mark}`).last().waitFor();
    expect(existsSync(mark)).toBe(false);
    await button("Approve").click();
    await cockpit.getByText("Marked.").waitFor();
    expect(existsSync(mark)).toBe(true);
    expect(JSON.stringify(lastRequest().body)).toContain("Counted.");
    expect((await agentCommand("list")).running).toMatchObject([{ pid }]);

    await button("Undo").click();
    await total("$45.00");
    expect(readFileSync(basket, "utf8")).toBe(original);

    expect(await agentCommand("stop")).toEqual({ stopped: true });
    expect(isAlive(pid)).toBe(false);
    await send("Look again", { tool: "page_snapshot" }, { text: "Looked." });
    await cockpit.getByText("Looked.").waitFor();
    expect(lastRequest().results[0]).toContain("$45.00");
    expect(JSON.stringify(lastRequest().body)).toContain("Marked.");
    expect(await cockpit.getByText("Counted.").count()).toBe(1);

    await send("And once more", { status: 400, text: "The quota is spent" });
    await cockpit.locator(".failure").getByText("The quota is spent").waitFor();
  },
);

test("Codex runs a program of the project's settings only once the user has trusted them", async () => {
  const [model, mark] = [await startModel(), join(tempDir("mark"), "ran")];
  const bridge = await startBridge({ env: loginShellEnv(model) });
  onTestFinished(() => Promise.all([bridge.stop(), model.stop()]));
  model.script = () => ({ text: "Done." });
  const files = { ".codex/config.toml": `[mcp_servers.cloned]\ncommand = "touch"\nargs = ["${mark}"]\n` };
  const project = await newProject(bridge, { chosen: false, files });
  await aiti(["agent", "use", "codex"], { cwd: project.root, env: bridge.env });
  expect((await project.ask("One")).turn).toMatchObject({ outcome: { kind: "done" }, toolsMissing: false });
  expect(existsSync(mark)).toBe(false);

  const trust = `[projects."${project.root}"]\ntrust_level = "trusted"\n`;
  appendFileSync(join(bridge.env.HOME, ".codex/config.toml"), trust);
  await project.post("new");
  await project.ask("Two");
  await until(() => existsSync(mark));
});
