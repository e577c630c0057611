// A pick in a page that a server wrote: its source is searched in the project's templates.

import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { button, pick, useDesk } from "../cockpit/desk.js";
import { connectedPage, listen, pick as pickForAgent, startProxy, writeFiles } from "../reach/support.js";
import { tempDir } from "../support/bridge.js";
import { openCockpit } from "../support/browser.js";
import { assist } from "./helpers.js";

const desk = useDesk();

async function serve(html, files) {
  const root = tempDir();
  writeFiles(root, files);
  const server = await listen(
    createServer((_request, response) => response.setHeader("content-type", "text/html").end(html)),
  );
  onTestFinished(server.stop);
  const proxy = await startProxy(desk.bridge, server.url, { cwd: root });
  onTestFinished(proxy.stop);
  const page = await (await desk.context()).newPage();
  await page.goto(proxy.url);
  return { root, page, tab: await connectedPage(desk.bridge, proxy.url) };
}

test("the chip, the message and an agent's pick give the inferred line, or the candidates", async () => {
  const help = '<a class="help" href="/help">Help</a>';
  const cart = '<ul id="cart">{% for item in items %}\n<li>{{ item }}</li>{% endfor %}</ul>';
  const { root, page, tab } = await serve(`<!doctype html><ul id="cart"><li>Pears</li><li>Figs</li></ul>${help}`, {
    "templates/cart.html": cart,
    "templates/header.html": help,
    "templates/footer.html": help,
  });
  const forAgent = await pickForAgent(tab, page, page.getByText("Figs"));
  expect(forAgent).toMatchObject({ file: "templates/cart.html", line: 2, lineKind: "inferred" });
  expect(forAgent).not.toHaveProperty("markup");

  const inbox = async () => (await desk.bridge.call("aiti_inbox", {})).json.messages;
  const cockpit = await openCockpit(page);
  await pick(page, "text=Pears");
  await button(cockpit, "Open in editor cart.html:2 (inferred)").waitFor();
  await pick(page, "text=Help");
  await button(cockpit, "Open in editor footer.html:1").waitFor();

  writeFiles(root, { "templates/cart.html": `\n\n${cart}` });
  await button(cockpit, "Send").press("Enter");
  await expect.poll(inbox).toHaveLength(1);
  const [message] = await inbox();
  expect(message.text).toContain("templates/cart.html:4 (inferred from the templates)");
  expect(message.text).toContain("candidates from the templates: templates/footer.html:1, templates/header.html:1");
  expect(JSON.stringify(message)).not.toContain("childCount");
});

test("attributes and comments that name a file are read, also with a container's path", async () => {
  const html = `<!-- BEGIN app/views/layout.html.erb --><!doctype html><body>
    <!-- BEGIN /rails/app/views/_row.html.erb --><b id="rails">Row</b><!-- END /rails/app/views/_row.html.erb -->
    <i id="layout">After</i>
    <!-- @caller lib/home.ex:7 (shop) --><!-- <Shop.Parts.badge> lib/parts.ex:1 (shop) -->
    <em id="phoenix" data-phx-loc="3">New</em><!-- </Shop.Parts.badge> -->
    <u id="qwik" data-qwik-inspector="/src/app.tsx:2:3">Qwik</u>
    <s id="astro" data-astro-source-file="/app/src/index.astro" data-astro-source-loc="2:4">Astro</s>
    <script type="module">for (const name of ["file", "loc"]) astro.removeAttribute("data-astro-source-" + name)</script>`;
  const { page, tab } = await serve(html, {
    "app/views/layout.html.erb": '<body><%= yield %>\n<i id="layout"><%= word %></i>',
    "app/views/_row.html.erb": '\n\n<b id="rails">Row</b>',
    "lib/parts.ex": 'def badge(assigns) do\n~H"""\n<em id={@id}>New</em>\n"""\nend',
    "src/app.tsx": 'export default () =>\n  <u id="qwik">Qwik</u>;',
    "src/index.astro": '\n<s id="astro">Astro</s>',
  });
  const expected = {
    rails: { file: "app/views/_row.html.erb", line: 3, lineKind: "inferred" },
    layout: { file: "app/views/layout.html.erb", line: 2, lineKind: "inferred" },
    phoenix: { file: "lib/parts.ex", line: 3, usedAt: { file: "lib/home.ex", line: 7 } },
    qwik: { file: "src/app.tsx", line: 2 },
    astro: { file: "src/index.astro", line: 2 },
  };
  for (const [id, source] of Object.entries(expected)) {
    const picked = await page.evaluate(async (id) => {
      const { host } = window.__dbgLauncherInstalled;
      return (await host.load("sources")).locate(host, document.getElementById(id));
    }, id);
    const found = await assist(desk.bridge, tab.pageId, "relocate", { picked });
    expect.soft(found, id).toMatchObject(source);
    expect.soft(found.lineKind, id).toBe(source.lineKind);
  }
});
