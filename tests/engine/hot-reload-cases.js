import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createServer } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../support/bridge.js";
import { failure, refOf } from "./steps.js";

export function hotReloadCases(visit, stage) {
  test("a ref that a hot reload replaced says so", async () => {
    const root = tempDir("vite");
    const write = (note) =>
      writeFileSync(
        join(root, "app.js"),
        `document.body.innerHTML = "<button>Buy</button><p>${note}</p>"; import.meta.hot.accept();`,
      );
    write("first");
    writeFileSync(join(root, "index.html"), `${stage.site.launcherTag()}<script type="module" src="/app.js"></script>`);
    const server = { host: "127.0.0.1", port: 0, watch: null };
    const vite = await createServer({ root, configFile: false, logLevel: "silent", server });
    onTestFinished(() => vite.close());
    await vite.listen();
    const tab = await visit(vite.resolvedUrls.local[0]);
    await tab.act({ do: "wait", text: "first" });
    const ref = refOf(await tab.snapshot(), 'button "Buy"');
    await expect.poll(() => vite.ws.clients.size).toBe(1);
    write("second");
    vite.watcher.emit("change", join(root, "app.js"));
    await tab.act({ do: "wait", text: "second", timeout: 60_000 });
    expect(await failure(tab, { do: "click", ref })).toMatch(/stale: .*hot reload of \/app\.js/);
  });
}
