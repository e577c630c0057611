// The address of a web agent. It is saved only when the human asked for it here and the agent then answered.

import { computed, effect, signal, untracked } from "@preact/signals";
import { httpUrl } from "../bridge-client.ts";
import { api, report } from "./api.ts";
import { boot, onLauncher, tellLauncher } from "./launcher.ts";
import { connection, page, rosterKnown, sites } from "./live.ts";
import { keptInBrowser } from "./storage.ts";

export const trial = signal<{ url: string; state: "probing" | "silent" } | null>(null);

const declined = keptInBrowser<string[]>("declined", []);
/** Origins whose web agent a Reset is to forget, though it may be pressed while this bridge is down or not the page's. */
const forgetOnReset = keptInBrowser<string[]>("forgetOnReset", []);
/** The last address on its way to the bridge. */
let saving: Promise<unknown> = Promise.resolve();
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
  const origin = siteOrigin.value;
  trial.value = null;
  if (savedAiUrl.value) decline(savedAiUrl.value);
  // The roster may not show yet what was saved a moment ago.
  await saving;
  await api("sites/ai-url", { origin, url: null });
  forgetOnReset.value = forgetOnReset.value.filter((other) => other !== origin);
  tellLauncher({ type: "aiti_ai_set_url", payload: { url: null } });
}

/** Call before the page leaves this bridge, or is reset. */
export function allowResetToForgetAgent(): void {
  const origin = boot.value?.origin;
  if (origin && !forgetOnReset.value.includes(origin)) forgetOnReset.value = [...forgetOnReset.value, origin];
}

export function followTrials(): void {
  onLauncher("aiti_ai_probed", ({ url, ready }, origin) => {
    if (trial.value?.state !== "probing" || trial.value.url !== url) return;
    trial.value = ready ? null : { url, state: "silent" };
    if (ready) saving = api("sites/ai-url", { origin, url }).catch(report);
  });
  effect(() => {
    // `wasReset` is the page's word, so it only ever completes what the human began in this cockpit.
    const due = boot.value?.wasReset && forgetOnReset.peek().includes(boot.value.origin);
    if (due && connection.value === "open" && rosterKnown.value) untracked(switchToCockpit).catch(report);
  });
}
