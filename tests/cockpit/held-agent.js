// One bridge and one browser for a test file. Each test has a project of its own, whose agent is the stand-in.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { newProject, startAgentBridge } from "../conversations/support.js";
import { launchBrowser, openCockpit, openTab, startSite } from "../support/browser.js";

export function useProjects() {
  let browser;
  const world = {
    /** `options` are those of `newProject`. The cockpit is in its window over the project's page. */
    async open(options, contextOptions) {
      const { bridge } = world;
      const site = await startSite(bridge);
      const project = await newProject(bridge, { origin: site.url, ...options });
      const localStorage = [{ name: "aiti.token", value: JSON.stringify(bridge.humanToken) }];
      const storageState = { cookies: [], origins: [{ origin: bridge.url, localStorage }] };
      const context = await browser.newContext({
        viewport: { width: 1100, height: 760 },
        storageState,
        ...contextOptions,
      });
      context.setDefaultTimeout(45_000);
      onTestFinished(() => context.close().then(site.stop));
      const { page, pageId } = await openTab(context, bridge, site.url + site.add("<h1>Shop</h1>"));
      const cockpit = await openCockpit(page);
      // The window's code loads after the click, and only an open window comes back after a reload.
      await cockpit.owner().waitFor();
      return {
        project,
        page,
        cockpit,
        frame: () => page.frame({ url: /cockpit\.html/ }),
        /** The same page's cockpit in a window of its own, as narrow as a phone. */
        async popOut() {
          const window = await context.newPage();
          await window.setViewportSize({ width: 360, height: 740 });
          await window.goto(`${bridge.url}/aiti/cockpit.html#page=${encodeURIComponent(pageId)}`);
          return window;
        },
      };
    },
    /** Puts a shell script on the PATH of the bridge's login shell. */
    install: (name, script) => writeFileSync(join(world.bridge.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
  };
  beforeAll(async () => {
    [world.bridge, browser] = await Promise.all([startAgentBridge(), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser?.close(), world.bridge?.stop()]));
  return world;
}
