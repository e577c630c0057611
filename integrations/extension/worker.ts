// Keeps the injected scripts in step with the enabled sites, and takes the screenshots.

import type { Captured } from "./channel.ts";
import { patternOf, readSettings, webOrigin } from "./settings.ts";

const SCRIPTS = [
  { id: "relay", js: ["relay.js"], world: "ISOLATED" },
  { id: "page", js: ["page.js"], world: "MAIN" },
] as const;

async function injectIntoEnabledSites() {
  const patterns = (await readSettings()).sites.map(patternOf);
  const allowed = await Promise.all(patterns.map((pattern) => chrome.permissions.contains({ origins: [pattern] })));
  const matches = patterns.filter((_, index) => allowed[index]);
  await chrome.scripting.unregisterContentScripts();
  if (matches.length === 0) return;
  await chrome.scripting.registerContentScripts(
    SCRIPTS.map(({ id, js, world }) => ({ id, js: [...js], world, matches, runAt: "document_start" })),
  );
  // Open tabs get aiti without a reload, which would lose the state that the human wants to show.
  for (const { id: tabId } of await chrome.tabs.query({ url: matches })) {
    for (const { js, world } of SCRIPTS) {
      // A tab that shows an error page, or has just closed, takes no script.
      if (tabId) chrome.scripting.executeScript({ target: { tabId }, files: [...js], world }).catch(() => {});
    }
  }
}

/** Chrome allows two captures a second, and fails one that comes before the tab is painted. */
async function photograph(windowId: number, tries = 4): Promise<string> {
  try {
    return await chrome.tabs.captureVisibleTab(windowId, { format: "png" });
  } catch (error) {
    if (tries === 1 || /permission/.test(String(error))) throw error;
    await new Promise((resolve) => setTimeout(resolve, 600));
    return photograph(windowId, tries - 1);
  }
}

/** Chrome captures whichever tab is in front, so that must be the sender's document, both before and after. */
async function capture({ tab, origin }: chrome.runtime.MessageSender): Promise<Captured> {
  const inFront = async () => {
    const now = await chrome.tabs.get(tab?.id ?? -1);
    return now.active && now.windowId === tab?.windowId && webOrigin(now.url) === origin;
  };
  const hidden = { error: "The tab is not in front." };
  if (!tab || !origin || !(await readSettings()).sites.includes(origin)) return { error: "This site is not enabled." };
  if (!(await inFront())) return hidden;
  const dataUrl = await photograph(tab.windowId);
  return (await inFront()) ? { dataUrl } : hidden;
}

let syncing = Promise.resolve();
function sync() {
  syncing = syncing.then(injectIntoEnabledSites).catch(console.error);
}

// The popup may close when Chrome asks for the permission, so the work is done here, whichever comes last.
chrome.storage.local.onChanged.addListener(sync);
chrome.permissions.onAdded.addListener(sync);
chrome.permissions.onRemoved.addListener(sync);
chrome.runtime.onInstalled.addListener(sync);

chrome.runtime.onMessage.addListener((_, sender, respond) => {
  capture(sender).then(respond, (error) => respond({ error: String(error) }));
  return true;
});
