import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { useStage } from "../support/browser.js";

const stage = useStage({ context: { permissions: ["clipboard-read", "clipboard-write"] } });

// Playwright's own scripts count as a gesture, so the page is told that it has had none. The browser is not fooled.
const NO_ACTIVATION = '<script>Object.defineProperty(navigator.userActivation, "isActive", { value: false })</script>';

/** Runs a command whose card the human accepts, and clicks the page's button if one is named. */
async function perform(tab, cmd, args, button) {
  const { questionId } = (await tab.call("page_exec", { cmd, args }, { maxWaitSeconds: 0 })).json;
  await Promise.all([
    stage.bridge.human("questions/perform", { id: questionId }),
    button && tab.page.getByRole("button", { name: button }).click(),
  ]);
  return (await tab.call("page_exec", { cmd, questionId })).json;
}

test("copy and paste go through the real clipboard", async () => {
  const tab = await stage.open(NO_ACTIVATION);
  expect(await tab.exec("Browser.copy", { text: "héllo" })).toEqual({ copied: true });
  expect(await tab.page.evaluate("navigator.clipboard.readText()")).toBe("héllo");
  expect(await perform(tab, "Browser.paste", {}, "Give the agent the clipboard")).toMatchObject({ text: "héllo" });
});

test("the page's button takes only a real click, and the human can refuse", async () => {
  const tab = await stage.open(NO_ACTIVATION);
  const result = perform(tab, "Browser.paste", {});
  await tab.page.getByRole("button", { name: "Give the agent the clipboard" }).dispatchEvent("click");
  await tab.page.getByRole("button", { name: "Refuse" }).click();
  expect((await result).error).toContain("The human refused");
});

test("download saves the text, with no second click if the page has just had one", async () => {
  const tab = await stage.open(
    '<script>Object.defineProperty(navigator.userActivation, "isActive", { value: true })</script>',
  );
  const download = tab.page.waitForEvent("download");
  const result = await perform(tab, "Browser.download", { text: "a,b", name: "rows.csv" });
  expect([result.downloaded, (await download).suggestedFilename()]).toEqual(["rows.csv", "rows.csv"]);
  expect(await readFile(await (await download).path(), "utf8")).toBe("a,b");
});

test.each([
  ["notes.txt", "text/plain", "plain", { text: "plain" }],
  ["dot.png", "image/png", "png", { dataUrl: "data:image/png;base64,cG5n" }],
  ["blob.bin", "application/octet-stream", "a\0b", { note: expect.stringContaining("Only text") }],
])("pickFile reads %s", async (name, mimeType, content, expected) => {
  const tab = await stage.open(NO_ACTIVATION);
  const chooser = tab.page.waitForEvent("filechooser");
  const result = perform(tab, "Browser.pickFile", {}, "Choose a file");
  await (await chooser).setFiles({ name, mimeType, buffer: Buffer.from(content) });
  expect(await result).toMatchObject({ files: [{ name, size: content.length, type: mimeType }], name, ...expected });
});

function silence(samples) {
  const header = Buffer.from(
    "RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data....",
    "latin1",
  );
  header.writeUInt32LE(36 + samples, 4);
  header.writeUInt32LE(samples, 40);
  return Buffer.concat([header, Buffer.alloc(samples, 128)]);
}

test("play and fullscreen take effect", async () => {
  const sound = stage.site.serve("/silence.wav", silence(8000), "audio/wav");
  const tab = await stage.open(`${NO_ACTIVATION}<audio loop src="${sound}"></audio>`);
  expect(await perform(tab, "Browser.play", { selector: "audio" }, "Play")).toMatchObject({ playing: true });
  expect(await perform(tab, "Browser.fullscreen", {}, "Enter full screen")).toMatchObject({ fullscreen: true });
  expect(await tab.page.evaluate('[document.querySelector("audio").paused, !!document.fullscreenElement]')).toEqual([
    false,
    true,
  ]);
});

test("share hands its data to the browser, or says that the browser cannot share", async () => {
  // Chromium on Linux has no share sheet.
  const tab = await stage.open(`${NO_ACTIVATION}<script>navigator.share = undefined</script>`);
  expect((await perform(tab, "Browser.share", { text: "hi" })).error).toContain("no Web Share API");
  await tab.page.evaluate("navigator.share = async (data) => { window.shared = data }; 0");
  expect(await perform(tab, "Browser.share", { text: "hi" }, "Share")).toMatchObject({ shared: true });
  expect(await tab.page.evaluate("shared.text")).toBe("hi");
});

test("openWindow opens a tab that has no hold on the page", async () => {
  const tab = await stage.open("");
  const opening = stage.context.waitForEvent("page");
  expect(await tab.exec("Browser.openWindow", { url: stage.site.add("other", { head: "" }) })).toEqual({
    opened: true,
  });
  const opened = await opening;
  await opened.getByText("other").waitFor();
  expect(await opened.evaluate("opener")).toBe(null);
  await opened.close();
});
