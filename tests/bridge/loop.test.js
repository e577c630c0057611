import { beforeAll, expect, onTestFinished, test } from "vitest";
import { agentEnv } from "../support/agents.js";
import { BIN, run, tempDir } from "../support/bridge.js";
import { signIn, useStage } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";
import { startModel } from "../support/model.js";
import { serveTodoMvc } from "../support/todomvc.js";

const stage = useStage();
let address;
beforeAll(async () => {
  address = serveTodoMvc(stage.site, "react");
  await (await signIn(stage.context, stage.bridge)).close();
});

async function openApp() {
  const tab = await stage.visit(address);
  await tab.page.evaluate(() => localStorage.removeItem("react-todos"));
  await tab.page.reload();
  await tab.page.locator("#new-todo").waitFor();
  return tab;
}

const todos = (page) =>
  page.evaluate(() => JSON.parse(localStorage["react-todos"]).map(({ title, completed }) => [title, completed]));

test.each(["stdio", "http"])(
  "over %s, an agent hears the human, drives the page, asks, and replies",
  async (transport) => {
    const agent = await connectMcp(stage.bridge, { transport, name: transport });
    onTestFinished(agent.close);
    const { page, pageId } = await openApp();
    const heard = (async () => {
      for (;;) {
        const { messages } = (await agent.call("aiti_inbox", { wait: 45 })).json;
        if (messages.length > 0) return messages;
      }
    })();

    await page.getByRole("button", { name: "Open aiti" }).click();
    const cockpit = page.frameLocator('iframe[src*="cockpit.html"]');
    await cockpit.getByRole("textbox", { name: "Message" }).fill("the total is wrong");
    await cockpit.getByRole("button", { name: "Send", exact: true }).click();
    const [message] = await heard;
    expect(message).toMatchObject({ pageId, text: expect.stringMatching(/^the total is wrong\n/) });

    const outline = (await agent.call("page_snapshot")).text;
    expect(outline).not.toMatch(/Open aiti|the total is wrong/);
    const ref = outline.match(/textbox "What needs to be done\?".*\[ref=(\w+)\]/)[1];
    const add = (value) => [
      { do: "fill", ref, value },
      { do: "press", ref, value: "Enter" },
    ];
    const added = await agent.call("page_act", { steps: [...add("milk"), ...add("bread")] });
    expect(added).toMatchObject({ isError: false, text: expect.stringContaining("bread") });

    const confirmed = agent.call("user_confirm", { prompt: "Tick off the milk?" });
    await cockpit.getByRole("button", { name: "Approve" }).click();
    expect((await confirmed).json).toMatchObject({ status: "answered", value: { approved: true } });
    await agent.call("page_act", { steps: [{ do: "check", selector: "#todo-list .toggle", nth: 0 }] });
    expect(await todos(page)).toEqual([
      ["milk", true],
      ["bread", false],
    ]);

    const summary = `One item is left, says ${transport}.`;
    expect((await agent.call("aiti_inbox", { ack: { ids: [message.id], summary } })).json.queueSize).toBe(0);
    await cockpit.getByText(summary).waitFor();
  },
);

test("the real codex reads the page through aiti mcp", async () => {
  const { pageId, act } = await openApp();
  await act({ do: "fill", role: "textbox", value: "feed the heron" }, { do: "press", value: "Enter" });
  const model = await startModel(({ results }) =>
    results.length > 0 ? { text: "Seen." } : { tool: "page_snapshot", args: { pageId } },
  );
  onTestFinished(model.stop);
  const [command, folder] = [BIN, stage.bridge.dataDir].map((text) => JSON.stringify(text));
  const server = `mcp_servers.aiti={command=${command},args=["mcp","--data-dir",${folder}],required=true,default_tools_approval_mode="approve"}`;
  const { code, stderr } = await run("codex", ["exec", "--skip-git-repo-check", "-c", server, "-"], {
    env: agentEnv(model),
    cwd: tempDir(),
    input: "Look at the page.",
  });
  expect(code, stderr).toBe(0);
  expect(model.requests.at(-1).results.join()).toContain("feed the heron");
});
