import { expect, test } from "vitest";
import { button, composer, draftOf, pick, sees, useDesk } from "./desk.js";

const desk = useDesk();

test("markup stays text wherever it comes from, and an answer loads nothing", async () => {
  const fetched = [];
  desk.site.route("/pixel", (request, response) => fetched.push(request.url) && response.end());
  const markup = (place) => `<img src=x onerror=alert(1)><i>${place}</i>`;
  const escaped = (place) => markup(place).replaceAll("<", "&lt;");
  const agent = await desk.agent("claude", { name: markup("name") });
  const { page, cockpit } = await desk.app(`<b id="odd">${escaped("element")}</b>`, { title: markup("title") });
  const alone = await desk.cockpit();
  await pick(page, "#odd");
  await sees(cockpit, markup("element"));
  await composer(cockpit).fill(`${markup("typed")} [element1]`);
  await button(cockpit, "Send").click();
  await page.evaluate((text) => reportError(new Error(text)), markup("error"));
  const links = `![chart](${desk.site.url}/pixel) [run](javascript:alert(1)) [near](/bridge/stop) [docs](${desk.site.url}/docs)`;
  await agent.answer(`${markup("answer")} and ${links}\n\n<script>alert(1)</script>\n\n${">".repeat(3)} quoted`);
  await agent.answer(`${"> ".repeat(3500)}deep`);
  agent.ask("user_choose", { prompt: markup("prompt"), choices: [markup("choice"), "b"] });
  await agent.call("user_notify", { title: markup("heading"), body: markup("notice") });

  for (const place of ["name", "typed", "error", "answer", "prompt", "choice", "heading", "notice"])
    await sees(alone, markup(place));
  await sees(alone, "<script>alert(1)</script>");
  await sees(alone, "deep");
  expect(await alone.getByRole("combobox", { name: "Page" }).textContent()).toContain(markup("title"));
  await alone.getByText("What the agent reads").click();
  await sees(alone, markup("element"));
  for (const scope of [alone, cockpit]) expect(await scope.locator("body i, body script, main img").count()).toBe(0);
  const targets = await alone.locator("a[href]").evaluateAll((all) => all.map((link) => [link.href, link.rel]));
  expect(targets).toEqual(["pixel", "docs"].map((path) => [`${desk.site.url}/${path}`, "noopener noreferrer"]));
  expect(fetched).toEqual([]);
});

test("a script in the app's page can neither send, nor answer, nor save an address", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app();
  await composer(cockpit).fill("my own draft");
  const { questionId } = await agent.ask("user_confirm", { prompt: "Delete everything?" }, { maxWaitSeconds: 0.01 });
  await button(cockpit, "Approve").waitFor();

  const reach = await page.locator('iframe[title="aiti"]').evaluate(
    async (frame, { bridge, id }) => {
      const url = `${location.origin}/agent`;
      const reply = { status: "answered", value: { approved: true } };
      const bodies = {
        push: { text: "forged" },
        "questions/reply": { id, reply },
        "sites/ai-url": { origin: location.origin, url },
      };
      for (const [path, body] of Object.entries(bodies)) {
        await fetch(`${bridge}/bridge/${path}`, { method: "POST", mode: "no-cors", body: JSON.stringify(body) }).catch(
          () => {},
        );
      }
      const tell = (type, payload) => frame.contentWindow.postMessage({ __aiti: 1, type, payload }, bridge);
      for (const type of ["aiti_ai_set_url", "aiti_ai_probed", "user_message", "user_text", "send", "reply"]) {
        tell(type, { url, ready: true, text: "forged", id, reply });
      }
      // Messages arrive in order, so the banner for this one shows that all were heard.
      tell("aiti_ai_boot", { pageId: null, bridge: url, connection: "connected", proposedAiUrl: url });
      return {
        document: frame.contentDocument,
        stored: JSON.stringify([localStorage, sessionStorage, document.cookie]),
      };
    },
    { bridge: desk.bridge.url, id: questionId },
  );
  await sees(cockpit, "This page suggests");
  expect(reach.document).toBe(null);
  expect(reach.stored).not.toContain(desk.bridge.humanToken);
  expect((await desk.history()).filter(({ kind }) => kind !== "agent_tool")).toEqual([]);
  expect((await desk.sites()).filter(({ aiUrl }) => aiUrl)).toEqual([]);
  expect((await agent.ask("user_confirm", { questionId }, { maxWaitSeconds: 0.01 })).status).toBe("pending");
  await draftOf(cockpit).toBe("my own draft");
});

test("a faded frame cannot grant, and offers the pop-out that can", async () => {
  const agent = await desk.agent();
  const { page, cockpit } = await desk.app("<script>localStorage.cart = 3</script>");
  await page.locator('iframe[title="aiti"]').evaluate((frame) => frame.style.setProperty("opacity", "0.5"));
  const asked = agent.ask("page_exec", { cmd: "Storage.localStorageClear" });
  await sees(cockpit, "cannot confirm that this button is in plain sight");
  expect(await button(cockpit, "Approve").isDisabled()).toBe(true);

  const [popOut] = await Promise.all([
    page.context().waitForEvent("page"),
    button(cockpit, "Continue in a separate window").click(),
  ]);
  await button(popOut, "Approve").click();
  await asked;
  expect(await page.evaluate(() => localStorage.cart)).toBeUndefined();
});
