import { patternOf, readSettings, saveSettings, webOrigin } from "./settings.ts";

const ALL_SITES = { origins: ["<all_urls>"] };
const field = (id: string) => document.getElementById(id) as HTMLInputElement;

async function enable(origin: string, sites: string[]) {
  // Saved first, since Chrome's question may close this popup. Without the permission, the entry does nothing.
  const saved = saveSettings({ sites: [...new Set([...sites, origin])] });
  if (!(await chrome.permissions.request({ origins: [patternOf(origin)] }))) await saved.then(() => disable(origin));
}

async function disable(origin: string) {
  const { sites } = await readSettings();
  await saveSettings({ sites: sites.filter((site) => site !== origin) });
  await chrome.permissions.remove({ origins: [patternOf(origin)] });
}

/** Chrome folds each site's permission into the one for all sites, and takes them away with it. */
async function allowScreenshots(wanted: boolean, sites: string[]) {
  if (wanted) await chrome.permissions.request(ALL_SITES);
  else if ((await chrome.permissions.remove(ALL_SITES)) && sites.length > 0) {
    await chrome.permissions.request({ origins: sites.map(patternOf) });
  }
  await render();
}

async function changeBridge() {
  const input = field("bridge");
  const bridge = webOrigin(input.value.trim());
  input.setCustomValidity(bridge ? "" : "Give an address such as http://127.0.0.1:8777");
  if (input.reportValidity() && bridge) await saveSettings({ bridge });
}

async function health(bridge: string): Promise<string> {
  const answer = await fetch(`${bridge}/healthz`, { signal: AbortSignal.timeout(3000) })
    .then((response) => response.json())
    .catch(() => null);
  return answer?.name === "aiti"
    ? `aiti ${answer.version} is running.`
    : "No bridge answers there. Run aiti to start one.";
}

function siteRow(site: string): HTMLElement {
  const row = document.createElement("li");
  const button = Object.assign(document.createElement("button"), {
    textContent: "Disable",
    ariaLabel: `Disable ${site}`,
  });
  button.onclick = () => disable(site);
  row.append(site, button);
  return row;
}

async function render() {
  const [{ sites, bridge }, [tab]] = await Promise.all([
    readSettings(),
    chrome.tabs.query({ active: true, currentWindow: true }),
  ]);
  const origin = webOrigin(tab?.url);
  const on =
    !!origin && sites.includes(origin) && (await chrome.permissions.contains({ origins: [patternOf(origin)] }));
  field("state").textContent = origin ? `${on ? "On" : "Off"} for ${origin}` : "aiti works on http and https pages.";
  field("toggle").hidden = !origin;
  field("toggle").textContent = `${on ? "Disable" : "Enable"} on this site`;
  field("toggle").onclick = () => origin && (on ? disable(origin) : enable(origin, sites));
  field("sites").replaceChildren(...sites.filter((site) => site !== origin).map(siteRow));
  field("bridge").value = bridge;
  field("everywhere").checked = await chrome.permissions.contains(ALL_SITES);
  field("everywhere").onchange = () => allowScreenshots(field("everywhere").checked, sites);
  field("health").textContent = await health(bridge);
}

field("bridge").onchange = changeBridge;
chrome.storage.local.onChanged.addListener(render);
chrome.permissions.onAdded.addListener(render);
render();
