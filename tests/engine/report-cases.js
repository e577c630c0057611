// What a report says of error statuses, a page's policy, late handlers and errors.

import { expect, test } from "vitest";
import { click } from "./steps.js";

const logsOf = async (tab) => (await tab.call("page_logs")).json.logs;

export function reportCases(open, stage) {
  function serveStatus(path, status, head = stage.site.launcherTag()) {
    stage.site.route(path, (_, response) =>
      response.writeHead(status, { "content-type": "text/html" }).end(`<title>Shop</title>${head}<h1>Shop</h1>`),
    );
  }

  test("a document that comes with an error status says so, however it is reached", async () => {
    serveStatus("/order", 500);
    serveStatus("/lost", 404);
    serveStatus("/framed", 503, "");
    const tab = await open(`<form method="post" action="/framed" target="pane"><button>Preview</button></form>
    <iframe name="pane" srcdoc="Empty"></iframe><form method="post" action="/order"><button>Order</button></form>`);
    expect(await tab.act(click("Preview"))).toContain("request: document /framed → 503");
    expect(await tab.act(click("Order"))).toMatch(/navigated: "Shop" \S+\/order \(HTTP 500\)/);
    expect(await tab.snapshot()).toContain("(HTTP 500)");
    expect(await tab.exec("Page.navigate", { url: "/lost" })).toEqual({ ok: true, status: 404 });
    expect((await tab.call("page_network", { errorOnly: true })).json.requests).toMatchObject([
      { kind: "document", url: `${stage.site.url}/framed`, status: 503 },
      { kind: "document", method: "POST", url: `${stage.site.url}/order`, status: 500 },
      { kind: "document", status: 404 },
    ]);
    expect(await tab.act({ do: "navigate", value: stage.site.add("Fine") })).not.toMatch(/HTTP|request/);
  });

  test("what the page's policy blocks is an error, and a blocked handler is named at every click", async () => {
    const policy = "script-src-attr 'none'; img-src 'none'; script-src 'unsafe-inline' http:";
    const tab = await open(`<button onclick="this.remove()">Pay</button><img src="/logo.png">`, {
      headers: { "content-security-policy": policy },
    });
    expect(await tab.act(click("Pay"))).toContain("script-src-attr");
    expect(await tab.act(click("Pay"))).toMatch(/onclick attribute of button "Pay" does not run.*script-src-attr/);
    const blocked = (await logsOf(tab)).filter(({ kind }) => kind === "policy").map(({ text }) => text);
    expect(blocked.sort()).toEqual([
      expect.stringContaining("/logo.png (img-src)"),
      expect.stringContaining("script-src-attr"),
    ]);
  });

  test("a click that comes before the app's handlers is reported as lost", async () => {
    const script = new Promise((resolve) => stage.site.route("/late.js", (_, response) => resolve(response)));
    const shop = stage.site.add(`<button>Add</button><script type="module">import("/late.js")</script>`);
    const tab = await open("Home");
    expect(await tab.act({ do: "navigate", value: shop }, click("Add"))).toMatch(
      /step 2: no effect seen from the click on button "Add"/,
    );
    const app = `document.querySelector("button").onclick = ({ target }) => target.append("ed"); window.ready = true`;
    (await script).writeHead(200, { "content-type": "text/javascript" }).end(app);
    await expect.poll(() => tab.read("window.ready")).toBe(true);
    expect(await tab.act(click("Add"))).toMatch(/done\n~ button "Added".*$/);
  });

  test("an error's causes are in its text and its stack, however it is raised", async () => {
    const tab = await open(`<button onclick="raise()">Save</button><script>
    function query() { return new TypeError("no such column", { cause: { table: "orders" } }) }
    const wrapped = (text) => new Error(text, { cause: query() });
    function raise() {
      const loop = new Error("loop");
      loop.cause = loop;
      console.error(wrapped("logged"), loop, new AggregateError([new RangeError("first"), "second"], "all"));
      Promise.reject(wrapped("rejected"));
      throw wrapped("thrown");
    }
  </script>`);
    const causes = '; caused by TypeError: no such column; caused by {table: "orders"}';
    expect(await tab.act(click("Save"))).toContain(`thrown${causes}`);
    const stack = expect.stringMatching(/at raise .*\n\nCaused by TypeError: no such column\n\s+at query /s);
    await expect
      .poll(() => logsOf(tab))
      .toMatchObject([
        {
          text: `Error: logged${causes} Error: loop AggregateError: all; caused by RangeError: first; caused by "second"`,
          stack,
        },
        { text: `Uncaught Error: thrown${causes}`, stack },
        { text: `Unhandled rejection: Error: rejected${causes}`, stack },
      ]);
  });
}
