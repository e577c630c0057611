// The address of a web agent. It is saved only when the human asked for it here and the agent then answered.

import { computed, signal } from "@preact/signals";
import { httpUrl } from "../bridge-client.ts";
import { api, report } from "./api.ts";
import { boot, onLauncher, tellLauncher } from "./launcher.ts";
import { page, rosterKnown, sites } from "./live.ts";
import { keptInBrowser } from "./storage.ts";

export const trial = signal<{ url: string; state: "probing" | "silent" } | null>(null);

const declined = keptInBrowser<string[]>("declined", []);
/** Not proposed again until a reload: the agent may only be stopped. */
const silentUrl = signal<string | null>(null);
const siteOrigin = computed(() => boot.value?.origin ?? page.value?.origin);

export const savedAiUrl = computed(() => sites.value.find((site) => site.origin === siteOrigin.value)?.aiUrl ?? null);

/** An address that the page suggests, until the human accepts or declines it. */
export const proposal = computed(() => {
  const url = httpUrl(boot.value?.proposedAiUrl ?? "")?.href;
  const open = url && url !== silentUrl.value && rosterKnown.value && !savedAiUrl.value && !trial.value;
  return open && !declined.value.includes(`${siteOrigin.value} ${url}`) ? url : null;
});

export function decline(url: string): void {
  declined.value = [...declined.value.slice(-50), `${siteOrigin.value} ${url}`];
}

export function tryAiUrl(url: string): void {
  trial.value = { url, state: "probing" };
  tellLauncher({ type: "aiti_ai_set_url", payload: { url } });
}

export function endTrial(): void {
  silentUrl.value = trial.value?.url ?? null;
  trial.value = null;
  tellLauncher({ type: "aiti_ai_set_url", payload: { url: savedAiUrl.value } });
}

export async function switchToCockpit(): Promise<void> {
  if (savedAiUrl.value) {
    decline(savedAiUrl.value);
    await api("sites/ai-url", { origin: siteOrigin.value, url: null });
  }
  trial.value = null;
  tellLauncher({ type: "aiti_ai_set_url", payload: { url: null } });
}

export function followTrials(): void {
  onLauncher("aiti_ai_probed", ({ url, ready }, origin) => {
    if (trial.value?.state !== "probing" || trial.value.url !== url) return;
    trial.value = ready ? null : { url, state: "silent" };
    if (ready) api("sites/ai-url", { origin, url }).catch(report);
  });
}
