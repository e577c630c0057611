// From a sign-in link, or a pairing code, to a token.

import { signal } from "@preact/signals";
import type { ConnectInfo, PairingStarted, PairingState, SignedIn, SignInCode } from "../../protocol/index.ts";
import { BridgeError, httpUrl, probe, request } from "../bridge-client.ts";
import { api, base, explain, token } from "./api.ts";
import { framed, link } from "./launcher.ts";
import { keptInTab } from "./storage.ts";

/** `static`: these files came from a host that is no bridge. */
export const phase = signal<"starting" | "static" | "ready">("starting");
export const signInProblem = signal<string | null>(null);
export const pairingCode = signal<string | null>(null);

/** Browsers keep `localhost` and `127.0.0.1` apart, so the tab visits each name with a code of its own. */
const tour = keptInTab<{ twins: string[]; next: string | null; page: string | null } | null>("tour", null);

function allowedNext(address: string | null): string | null {
  const url = address ? httpUrl(address) : null;
  const loopback = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;
  return url && (loopback.test(url.hostname) || url.hostname === location.hostname) ? url.href : null;
}

async function logIn(code: string): Promise<void> {
  token.value = (await request<SignedIn>(base, "login", { body: { code, held: token.peek() } })).token;
}

async function reachableTwins(): Promise<string[]> {
  const [{ twins }, own] = await Promise.all([api<ConnectInfo>("connect"), probe(base)]);
  const others = twins.filter((twin) => twin !== location.origin);
  const found = await Promise.all(others.map((twin) => probe(`${twin}/aiti`)));
  return others.filter((_, index) => own && found[index]?.id === own.id);
}

/** The next address on the way, if there is one. */
async function nextStop(): Promise<string | null> {
  const { twins, next, page } = tour.value ?? { twins: [], next: null, page: null };
  const [twin, ...rest] = twins;
  tour.value = null;
  if (!twin) {
    if (page && !link.has("page")) {
      link.set("page", page);
      history.replaceState(null, "", `#${new URLSearchParams({ page })}`);
    }
    return next;
  }
  const { code } = await api<SignInCode>("login/code", { twin: true });
  tour.value = { twins: rest, next, page };
  return `${twin}/aiti/cockpit.html#${new URLSearchParams({ code, twin: "1", next: `${base}/cockpit.html` })}`;
}

async function followLink(): Promise<string | null> {
  const code = link.get("code");
  const next = allowedNext(link.get("next"));
  if (code) {
    const page = link.get("page");
    history.replaceState(null, "", location.pathname + (page ? `#${new URLSearchParams({ page })}` : ""));
    await logIn(code).catch((error) => {
      signInProblem.value = explain(error);
    });
    if (framed) return null;
    if (link.has("twin")) return next;
    if (token.value) tour.value = { twins: await reachableTwins(), next, page };
  }
  return token.value && !framed ? nextStop() : null;
}

export async function signIn(): Promise<void> {
  // A link pasted into this tab changes nothing but the fragment.
  addEventListener("hashchange", () => location.reload());
  const stop = await followLink().catch(() => null);
  if (stop) return location.replace(stop);
  if (token.value) signInProblem.value = null;
  phase.value = token.value || (await probe(base)) ? "ready" : "static";
}

/** Shows a code until it is confirmed elsewhere. */
export async function pair(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      const { code, ticket } = await request<PairingStarted>(base, "pair/start", {
        body: {},
        signal,
      });
      pairingCode.value = code;
      for (;;) {
        // A browser has six connections for an origin, and the waits of six tabs would take them all.
        if (document.hidden)
          await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
        const confirmed = await request<PairingState>(base, "pair/wait", { body: { ticket }, signal });
        if (confirmed.code) return await logIn(confirmed.code);
      }
    } catch (error) {
      pairingCode.value = null;
      const expired = error instanceof BridgeError && error.status === 401;
      if (!expired) await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}
