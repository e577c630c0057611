// Popups and new tabs in aiti's browser.

import { expect, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { driver } from "../support/browser.js";
import { useOwnBrowser } from "../support/own-browser.js";
import { humanPeer } from "../support/peers.js";
import { chromiumWithTestNames, redirect } from "./support.js";

const stage = useOwnBrowser({ bridge: { env: { AITI_BROWSER: chromiumWithTestNames() } } });
const plain = (body, options) => stage.site.add(body, { head: "", ...options });
const click = (text, more) => ({ do: "click", text, ...more });
const close = (popup) => popup.exec("Page.close");

function popupOf(report) {
  const named = /^\[.*A popup opened as page (\w+\/host)/;
  expect(report).toMatch(named);
  return driver(stage.bridge, report.match(named)[1]);
}

test("a sign-in by popup at another origin works after the human's grant, and leads back to its opener", async () => {
  const [human, posted] = [await humanPeer(stage.bridge), []];
  const origin = `http://id.test:${stage.site.port}`;
  const back = plain(
    `<script>opener.postMessage(new URLSearchParams(location.search).get("user"), "*"); close()</script>`,
  );
  stage.site.route("/authorize", (request, response) => {
    posted.push(request.url);
    response.setHeader("content-type", "text/html");
    response.end(`<form action="${stage.site.url + back}"><input name="user" aria-label="User"><button>Allow</button>`);
  });
  const start = redirect(stage.site, "/sign-in", `${origin}/authorize`);
  const tab = await stage.open(`<button onclick="popup = window.open('${start}', 'id', 'width=400')">Sign in</button>
    <script>onmessage = ({ data }) => document.body.append("Hello, " + data)</script>`);

  expect(await tab.act(click("Sign in"))).toMatch(/did not go to http:..id.test.*Page.requestOrigin/);
  expect(posted).toEqual([]);
  await expect.poll(() => tab.evaluate("popup.closed")).toBe(true);
  const request = (extra) => tab.call("page_exec", { cmd: "Page.requestOrigin", args: { origin } }, extra);
  const refused = request();
  await human.reply(await human.card((card) => card.origin === origin), { status: "rejected", reason: "" });
  expect((await refused).json.status).toBe("rejected");
  expect(await tab.act(click("Sign in"))).toContain("needs the human's grant");
  const { questionId } = (await request({ maxWaitSeconds: 0 })).json;
  await human.reply(await human.card(), { approved: true });
  expect((await stage.bridge.call("page_exec", { questionId })).json.allowed).toBe(origin);
  human.close();

  const popup = popupOf(await tab.act(click("Sign in")));
  expect(await popup.snapshot()).toContain(`${origin}/authorize`);
  const report = await popup.act({ do: "fill", role: "textbox", value: "Ada" }, click("Allow"));
  expect(report).toMatch(`Popup ${popup.pageId} has closed. Its opener is page ${tab.pageId}.`);
  expect(report).toContain("2 steps done\nThe popup closed.");
  const { text } = await stage.bridge.call("page_act", { steps: [{ do: "wait", text: "Hello, Ada" }] });
  expect(text).toContain(`[page ${tab.pageId}: untrusted content]\n1 step done`);

  const other = await stage.open(`<a href="${start}" target="_blank">Sign in</a>`);
  expect(await other.act(click("Sign in"))).toContain("needs the human's grant");
  await expect(other.exec("Page.requestOrigin", { origin: stage.bridge.url })).rejects.toThrow("bridge's own");
  await expect(other.exec("Page.requestOrigin", { origin: "id.test" })).rejects.toThrow("is no origin");
});

test("each way to open a window gives a page with the opener's cookies and viewport", async () => {
  const help = plain(`<button onclick="this.append(document.cookie, innerWidth, !!opener)">Who</button>
    <script>console.error("early")</script>`);
  const tab = await stage.open(
    `<button onclick="window.open('${help}')">Script</button><a href="${help}" target="_blank">Link</a>
    <form method="post" action="${help}" target="_blank" rel="opener"><button>Form</button></form><a href="${help}">Held</a>
    <button onclick="window.open('${help}', '', 'noopener')">Cut</button><script>document.cookie = "user=ada"</script>`,
    { viewport: "900x600" },
  );
  const ways = [
    [click("Script"), true],
    [click("Link"), false],
    [click("Form"), true],
    [click("Cut"), false],
  ];
  for (const [step, hasOpener] of [...ways, [click("Held", { modifiers: "Control" }), false]]) {
    const popup = popupOf(await tab.act(step));
    expect(await popup.act(click("Who")), step.text).toContain(`Whouser=ada900${hasOpener}`);
    expect((await popup.call("page_logs")).json.logs, step.text).toMatchObject([{ text: "early" }]);
    await close(popup);
  }
});

test("a blank popup shows what its opener writes, and keeps its id when that sends it on", async () => {
  const last = plain(`<button onclick="window.close()">Done</button>`);
  const next = plain(`<a href="${last}">Onward</a>`);
  const tab = await stage.open(`<button onclick="popup = window.open(); popup.document.write('<h1>Receipt</h1>');
    popup.document.close()">Write</button><button onclick="popup.location = '${next}'">Send</button>
    <button onclick="popup = window.open(); popup.document.body.append('Loading')">Append</button>`);
  for (const [way, shown] of [
    ["Write", 'heading "Receipt"'],
    ["Append", "text: Loading"],
  ]) {
    const popup = popupOf(await tab.act(click(way)));
    expect(await popup.snapshot()).toContain(shown);
    await tab.act(click("Send"));
    expect(await popup.act(click("Onward", { timeout: 20_000 }))).toContain('button "Done"');
    await expect(popup.act(click("Done"), click("Done"))).rejects.toThrow("closed before step 2 of 2 was done");
    await expect(popup.snapshot()).rejects.toThrow("its window was closed");
  }
});

test("a popup that closes at one of a step's keys is not said to have got them all", async () => {
  const code = plain(`<input aria-label="Code" oninput="value.length === 2 && window.close()">`);
  const tab = await stage.open(`<button onclick="window.open('${code}')">Verify</button>`);
  const popup = popupOf(await tab.act(click("Verify")));
  expect(await popup.act({ do: "type", role: "textbox", value: "123456" })).toContain("all of the keys is unknown");
});

test("a popup is under its opener's guards and project, counts as a tab, and ends with its opener", async () => {
  const page = plain("<h1>Help</h1>");
  const framed = `http://ads.test:${stage.site.port}${plain("<script>onmessage = () => open().document.write('Ad')</script>")}`;
  const url = plain(`<button onclick="window.open('${stage.bridge.url}/aiti/cockpit.html')">Cockpit</button>
    <a href="mailto:nobody@shop.test" target="_blank">Mail</a><a href="${page}" target="_blank">Help</a>
    <iframe src="${framed}"></iframe><button onclick="for (let n = 0; n < 9; n++) window.open()">Many</button>`);
  const owner = { agentId: "owner", cwd: tempDir("shop") };
  const tab = await stage.visit(stage.site.url + url, {}, owner);
  expect(await tab.act(click("Cockpit"))).toMatch(/^\[[^\]]*bridge's own address[^.]*\.\]/);
  expect(await tab.act(click("Mail"))).toMatch(/^\[[^\]]*not http or https\.\]/);
  await tab.evaluate("frames[0].postMessage('', '*')");
  await expect.poll(() => tab.snapshot()).toContain("did not go to http://ads.test");

  const { pageId } = popupOf(await tab.act(click("Help")));
  const look = (caller) => stage.bridge.call("page_snapshot", { pageId }, caller);
  expect((await look({ agentId: "blogger", cwd: tempDir("blog") })).json.code).toBe("not_found");
  expect((await look({ ...owner, agentId: "colleague" })).text).toContain("Help");
  const report = await tab.act(click("Many"));
  expect(report).toContain("refused a popup, since it has 10 tabs");
  expect(report.match(/A popup opened/g)).toHaveLength(8);
  expect((await tab.close()).json.notice).toContain(`Popup ${pageId} has closed with its opener.`);
  expect((await look(owner)).text).toContain("its opener was closed");
});
