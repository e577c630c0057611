import { expect, test, vi } from "vitest";
import { abridge, printFindings, printReport } from "../../web/launcher/engine/report-text.ts";
import { host } from "./outline-lines.js";

vi.stubGlobal("location", { origin: "http://app.test" });

const request = (path, status, more) => ({ method: "GET", url: `http://app.test${path}`, status, ...more });
const click = { kind: "unansweredClick", step: 2, target: "<b>", justLoaded: false };

test.each([
  [{ kind: "dialog", text: "alert: Hi" }, "alert: Hi"],
  [{ kind: "heldAlready", element: "<input>", step: 2 }, "step 2: <input> held that already."],
  [{ kind: "invalidField", field: "<input>", reason: "Too short." }, "invalid: <input>: Too short."],
  [{ kind: "invalidField", field: "<input>" }, "invalid: <input>"],
  [{ kind: "navigated", page: { title: "Oops", url: "/a", status: 404 } }, 'navigated: "Oops" /a (HTTP 404)'],
  [{ kind: "url", url: "http://app.test/a" }, "url: /a"],
  [{ kind: "url", url: "http://app.test.other/a" }, "url: http://app.test.other/a"],
  [{ kind: "requests", rows: [request("/a", null)] }, "request: GET /a → pending"],
  [{ kind: "requests", rows: [request("/a", 0, { error: "refused" })] }, "request: GET /a → failed (refused)"],
  [{ kind: "consoleErrors", texts: ["Boom\n  at f"] }, "console error: Boom at f"],
  [{ kind: "transientTexts", texts: [..."abcde"] }, 'came and went: "b", "c", "d", "e"'],
  [{ kind: "traces", mutations: [], sideEffects: ["scrolled"] }, "The outline is unchanged, but the page scrolled."],
  [
    { kind: "traces", mutations: ["class of <p>"], sideEffects: ["scrolled"] },
    "The outline is unchanged, but the DOM changed: class of <p>; the page scrolled.",
  ],
  [{ kind: "noEffect", justLoaded: false }, "no effect seen. If the app takes only trusted input, ask the human."],
  [{ kind: "noEffect", justLoaded: true, blindSpot: "hiddenTab" }, expect.stringMatching(/is hidden.*just loaded/)],
  [{ ...click, effect: "none" }, "step 2: no effect seen from the click on <b>."],
  [{ ...click, effect: "unknown" }, expect.stringMatching(/^step 2: the app did not react.*another cause\.$/)],
])("%j", (finding, line) => {
  expect(printFindings([finding], host)).toEqual([line]);
});

test("no cap hides a failed request", () => {
  const rows = [...Array(7).fill(request("/ok", 200)), request("/save", 500)];
  const lines = printFindings([{ kind: "requests", rows }], host);
  expect([lines[0], lines.at(-1)]).toEqual(["request: GET /save → 500", "… 2 more in page_network"]);
  // Each document that a call passes through abridges what it hands on.
  expect(printFindings([abridge(abridge({ kind: "requests", rows }))], host)).toEqual(lines);
});

test.each([
  [undefined, "2 steps done"],
  [{ step: 2, action: "fill", message: "Gone." }, "Step 2 of 2 (fill) failed: Gone."],
  [{ step: 1, action: "fill", message: "Gone." }, "Step 1 of 2 (fill) failed: Gone.\nThe steps after it did not run."],
])("a report with the failure %j gives its outcome, caveats and findings", (failure, outcome) => {
  const report = {
    steps: 2,
    failure,
    caveats: [{ kind: "dialog", text: "A caveat." }],
    findings: [{ kind: "download", file: "a\ud83d" }],
  };
  expect(printReport(report, host)).toBe(`${outcome}\nA caveat.\ndownload: a\ufffd`);
});
