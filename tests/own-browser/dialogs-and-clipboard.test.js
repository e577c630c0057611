// What an app does with dialogs and the clipboard in aiti's browser, also while no step runs.

import { expect, test } from "vitest";
import { useOwnBrowser } from "../support/own-browser.js";

const stage = useOwnBrowser();
const click = (text, more) => ({ do: "click", text, ...more });

test("a dialog that no step answers is dismissed and told, and its text is in the log", async () => {
  const tab = await stage.open(`<script>document.title = confirm("Sure?")</script>`, { title: "" });
  expect(tab.opened).toMatchObject({ title: "false", notice: expect.stringMatching(/dismissed a dialog \(confirm\)/) });
  expect((await tab.call("page_logs")).json.logs).toMatchObject([
    { text: expect.stringMatching(/"Sure\?" was dismissed/) },
  ]);
});

test("a page's question before leaving is told, and a step can choose to stay", async () => {
  const next = stage.site.add("<h1>Next</h1>", { head: "" });
  const tab = await stage.open(
    `<a href="${next}">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
  );
  const stayed = await tab.act(click("Leave", { dialog: "dismiss" }));
  expect(stayed).toContain("asked before leaving, and aiti's browser stayed");
  expect(stayed).not.toMatch(/no effect|no page came|Next/);
  await expect(tab.act({ do: "navigate", value: next, dialog: "dismiss" })).rejects.toThrow("stayed on this page");
  expect(await tab.act(click("Leave"))).toMatch(/asked before leaving, and aiti's browser agreed.*heading "Next"/s);
});

test("what the app copies between calls is the tab's own, and an agent can read it", async () => {
  const held = new Promise((resolve) => stage.site.route("/held", (_, response) => resolve(response)));
  const copied = new Promise((resolve) =>
    stage.site.route("/copied", (request, response) => resolve(response.end() && request.url)),
  );
  const tab = await stage.open(`<input aria-label="To"><iframe srcdoc="Inner"></iframe><script>
    fetch("/held").then(() => navigator.clipboard.writeText("late"))
      .then(() => frames[0].navigator.clipboard.readText()).then((text) => fetch("/copied?" + text));
  </script>`);
  (await held).end();
  expect(await copied).toBe("/copied?late");
  expect(await tab.exec("Browser.paste")).toEqual({ text: "late" });
  await tab.exec("Browser.copy", { text: "given" });
  const press = (value) => ({ do: "press", role: "textbox", value });
  await tab.act(press("Mod+v"), press("!"), press("Mod+a"), press("Mod+x"));
  expect(await tab.evaluate("navigator.clipboard.readText()")).toBe("given!");
  expect(await (await stage.open("Other")).evaluate("navigator.clipboard.readText()")).toBe("");
});

test("a picture that the app copies comes back whole, by the key and by the API", async () => {
  const tab =
    await stage.open(`<button onclick="copy()">Copy</button><input onpaste="pasted = event.clipboardData.files[0]"><script>
    const picture = new Blob([new Uint8Array([137, 0, 255])], { type: "image/png" });
    const copy = () => navigator.clipboard.write([new ClipboardItem({ "image/png": picture })]);
    const bytesOf = async (blob) => [...new Uint8Array(await blob.arrayBuffer())];
  </script>`);
  expect(await tab.act(click("Copy"), { do: "press", role: "textbox", value: "Mod+v" })).toContain("copied a picture");
  const read = `navigator.clipboard.read().then(([item]) => item.getType("image/png"))`;
  expect(await tab.evaluate(`[await bytesOf(pasted), await bytesOf(await ${read})]`)).toEqual(
    Array(2).fill([137, 0, 255]),
  );
});
