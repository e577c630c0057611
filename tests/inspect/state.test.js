import { getEncoding } from "js-tiktoken";
import { beforeAll, expect, test } from "vitest";
import { bundle, useStage } from "../support/browser.js";
import { inspect } from "./support.js";

const stage = useStage();

const APP = `
import { useRef, useState } from "react";
import { createRoot } from "react-dom/client";

window.getters = 0;
const useSaved = (value) => useState(value)[0];

function Account() {
  const [tab] = useState("billing");
  const token = useSaved("leak1x7");
  const status = useSaved("loading");
  const [apiKey] = useState("leak-two");
  const [page] = useState(2);
  return <p id="account">{tab}</p>;
}

function Session() {
  const saved = useSaved("leak9f8e7d6c5b4a39281706f5e4");
  const id = useRef("546e2e03-1590-4efd-9d7c-f3624e7d84f0");
  return <p id="session">Session</p>;
}

const { proxy, revoke } = Proxy.revocable({}, {});
revoke();
class Tagged {
  size = 1;
  get [Symbol.toStringTag]() {
    return String(++window.getters);
  }
}

function Odd() {
  const [frame] = useState(() => frames[0]);
  const [draft] = useState({ proxy, tagged: new Tagged(), file: new File([], "a.txt") });
  return <p id="odd">Odd</p>;
}

const Plain = ({ id }) => <p id={id}>Plain</p>;
const user = {
  passwordHash: "leak-three",
  tokenValue: "leak-four",
  session: "leak5-9f8e7d6c",
  auth: "pending",
  tokens: { "leak6-9f8e7d6c": true },
  secret: new URL("/leak-seven", location.href),
};
const rows = Array.from({ length: 300 }, (_, at) => ({ 名: "購物車裡的商品數量與價格不一致" + at, id: crypto.randomUUID() }));

createRoot(app).render(
  <><Account /><Session /><Odd /><Plain id="user" user={user} /><Plain id="rows" rows={rows} /></>,
);`;

let script;
beforeAll(async () => {
  script = stage.site.serve("/app.js", await bundle({ contents: APP }));
});

async function open() {
  const tab = await stage.open(`<iframe sandbox></iframe><div id="app"></div><script src="${script}"></script>`);
  await tab.page.locator("#rows").waitFor();
  return (id, args) => inspect(tab, { selector: `#${id}`, path: "state", ...args }).then((report) => ({ report, tab }));
}

test("a secret is masked without a name, under a longer name, as a key and as a URL", async () => {
  const read = await open();
  for (const [id, expected] of [
    ["account", 'Account.state: {tab: "billing", #1: "***", #2: "loading", apiKey: "***", page: 2}'],
    ["session", 'Session.state: {#0: "***"}\n  Session.refs: ["546e2e03-1590-4efd-9d7c-f3624e7d84f0"]'],
    ["user", 'session: "***", auth: "pending", tokens: {"***": true}, secret: "***"}'],
  ]) {
    const { report } = await read(id);
    expect.soft(report).toContain(expected);
    expect.soft(report).not.toContain("leak");
  }
  expect((await read("user", { path: "Plain.props.user.tokens.absent" })).report).toContain("It has: ***.");
});

test("values that refuse to be read spoil no report, and no getter runs", async () => {
  const { report, tab } = await (await open())("odd");
  expect(report).toContain("draft: {proxy: [unreadable], tagged: Tagged {size: 1}, file: [File]}");
  expect(await tab.page.evaluate("getters")).toBe(0);
});

test("Chinese and ids, which take many tokens, stay within the budget", async () => {
  const [read, tokens] = [await open(), getEncoding("o200k_base")];
  for (const maxTokens of [200, 700, 1500, 2000]) {
    for (const path of [undefined, "state", "Plain.props.rows"]) {
      const { report } = await read("rows", { maxTokens, path });
      expect.soft(tokens.encode(report).length, report).toBeLessThanOrEqual(maxTokens);
      expect.soft(report).toContain("maxTokens");
    }
  }
});
