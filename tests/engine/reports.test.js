// What a report says of effects that the outline does not show, and of changes that are no effects.

import { expect, test } from "vitest";
import { effectCases } from "./effect-cases.js";
import { reportCases } from "./report-cases.js";
import { click } from "./steps.js";
import { inChromium } from "./tabs.js";

const { open, stage } = inChromium();

effectCases(open, stage);
reportCases(open, stage);

test("a download or a new tab is reported, whichever way the app starts it", async () => {
  const file = (name) => `link({ download: '${name}', href: URL.createObjectURL(new Blob(['a;b'])) })`;
  const ways = [
    [`${file("detached.csv")}.click()`, "download: detached.csv"],
    [`${file("sent.csv")}.dispatchEvent(new MouseEvent('click'))`, "download: sent.csv"],
    [`box.attachShadow({ mode: 'closed' }).appendChild(${file("closed.csv")}).click()`, "download: closed.csv"],
    ["link({ href: '/a', target: '_blank' }).click()", "/a in a new tab"],
    ["link({ href: '/b', target: 'help' }).click()", "/b in a new tab"],
    ["link({ href: '/c' }).dispatchEvent(new MouseEvent('click', { ctrlKey: true }))", "/c in a new tab"],
    ["report.submit()", "/d in a new tab"],
    ["report.requestSubmit()", "/d in a new tab"],
    [`Object.assign(${file("no.csv")}, { onclick: () => false }).click()`, "no effect seen"],
  ];
  const tab = await open(
    `${ways.map(([script]) => `<button onclick="${script}">Do</button>`).join("")}
    <form id="report" action="/d" target="_blank"></form><p id="box"></p>
    <script>link = (fields) => Object.assign(document.createElement("a"), fields)</script>`.replaceAll(
      "URL.",
      "window.URL.",
    ),
  );
  for (const [nth, [script, told]] of ways.entries())
    expect.soft(await tab.act(click("Do", { nth })), script).toContain(told);
  expect(await tab.exec("Input.click", { selector: "button" })).toMatchObject({ notes: ["download: detached.csv"] });
});

test("a tab whose core is of another version says to reload it", async () => {
  const tab = await open("<button>Add</button>");
  await tab.read("delete __dbgLauncherInstalled.revision");
  await expect(tab.act(click("Add"))).rejects.toThrow("reload it");
});

test("a policy that forbids eval is named when it blocks an expression", async () => {
  const tab = await open("Shop", { headers: { "content-security-policy": "script-src 'unsafe-inline' http:" } });
  await expect(tab.exec("Runtime.evaluate", { expression: "1" })).rejects.toThrow("script-src");
});
