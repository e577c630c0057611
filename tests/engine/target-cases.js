// Which element a step takes, and which arguments.

import { describe, expect, test } from "vitest";
import { click, failure, HITS, take } from "./steps.js";

export function targetCases(open, stage) {
  describe("words that match only in part", () => {
    test("lose to the exact match that a timer, a request or work out of sight is about to bring", async () => {
      stage.site.route("/menu", (_, response) => setTimeout(() => response.end(), 1700));
      const tab =
        await open(`${HITS}<button>Close all tabs</button><button>Save all files</button><button>Print all</button>
      <button>Print none</button><button>Mail all</button><button id="held" hidden>Mail</button>
      <select id="city"><option>None<option>New York</select>
      <p onmouseenter="setTimeout(() => add('Close'), 300)">Timer<p onmouseenter="fetch('/menu').then(() => add('Save'))">Request
      <p onmouseenter="unseen(() => add('Print'), 200)">Unseen<p onmouseenter="unseen(() => { held.hidden = false }, 1300)">Hidden
      <p onmouseenter="setTimeout(() => city.add(new Option('York')), 200)">Options
      <script>
        const unseen = setTimeout.bind(window);
        add = (textContent) => document.body.append(Object.assign(document.createElement("button"), { textContent }));
      </script>`);
      const hover = (text) => ({ do: "hover", text });
      const patient = { timeout: 30_000 };
      await tab.act(
        ...[hover("Timer"), click("Close", patient), hover("Request"), { do: "click", text: "Save", ...patient }],
        ...[hover("Unseen"), click("Print", patient), hover("Hidden"), click("Mail", patient)],
        ...[hover("Options"), { do: "select", selector: "select", value: "York", ...patient }],
      );
      expect(await take(tab)).toEqual(["Close", "Save", "Print", "Mail"]);
      expect(await tab.read("city.value")).toBe("York");
    });

    test("are taken on a quiet page, but not with `exact` or while the agent's own input is unanswered", async () => {
      stage.site.route("/unanswered", () => {});
      const tab = await open(`${HITS}<button>Close all tabs</button><p onmouseenter="fetch('/unanswered')">More</p>`);
      const now = { timeout: 0 };
      for (const name of ["Close", "close all tabs"]) {
        expect(await failure(tab, click(name, { ...now, exact: true }))).toContain("No visible element");
      }
      await tab.act({ do: "wait", text: "Close", exact: true, gone: true }, click("Close all tabs", { exact: true }));
      expect(await tab.act(click("Close", now))).toContain('"Close" matched button "Close all tabs"');
      expect(await failure(tab, { do: "hover", text: "More" }, click("Close", now))).toMatch(
        /"Close" has no exact match.*waits for GET.*unanswered.*button "Close all tabs"/,
      );
      expect(await take(tab)).toEqual(["Close all tabs", "Close all tabs"]);
    });
  });

  describe("a step's arguments", () => {
    test("one that the step does not use stops the call before it starts, and a blank one does not", async () => {
      const tab = await open(`${HITS}<button>Go</button>`);
      const report = await failure(tab, click("Go"), click("Go", { value: "right" }));
      expect(report).toContain("Step 2 (click) is not valid, so nothing ran.");
      expect(await take(tab)).toEqual([]);
      const blanks = { value: "", gone: false, exact: false, nth: 0, button: "left", modifiers: "", at: "" };
      await tab.act(click("Go", { ...blanks, to: { exact: false, nth: 0, at: "" } }), { do: "wait", ...blanks });
      expect(await take(tab)).toEqual(["Go"]);
    });
  });
}
