// What the bridge announces over the cockpit's socket.

import { batch, computed, effect, signal } from "@preact/signals";
import type {
  AgentView,
  BrowserTab,
  ConnectInfo,
  FromCockpit,
  PageError,
  PageView,
  Question,
  Site,
  ToCockpit,
} from "../../protocol/index.ts";
import { type CockpitSocket, connect } from "../bridge-client.ts";
import { api, base, problem, token } from "./api.ts";
import { boot, framed, link, windowShown } from "./launcher.ts";
import { keptInTab } from "./storage.ts";

export const connection = signal<"connecting" | "open" | "lost">("connecting");
export const connectInfo = signal<ConnectInfo | null>(null);
export const rosterKnown = signal(false);
export const agents = signal<AgentView[]>([]);
export const pages = signal<PageView[]>([]);
export const browserTabs = signal<BrowserTab[]>([]);
export const sites = signal<Site[]>([]);
export const pageErrors = signal<PageError[]>([]);
export const questions = signal<Question[]>([]);
/** The bridge's clock less this one. */
export const clockSkew = signal(0);

export const tabVisible = signal(!document.hidden);
export const inView = computed(() => tabVisible.value && windowShown.value);

/** A frame or a pop-out belongs to one page; a cockpit alone in a tab chooses. */
export const isBound = () => framed || link.has("page");
export const chosenPageId = signal<string | null>(null);
/** In a cockpit alone in a tab, the page about which the draft was begun. */
export const draftPageId = keptInTab<string | null>("draftPage", null);

export const page = computed((): PageView | undefined => {
  const byId = (id: string | null | undefined) => pages.value.find((page) => page.pageId === id);
  if (framed) {
    // A page may claim any id, but only one of its own origin is believed.
    const claimed = byId(boot.value?.pageId);
    return claimed?.origin === boot.value?.origin ? claimed : undefined;
  }
  if (link.has("page")) return byId(link.get("page"));
  const open = pages.value.filter((page) => page.active);
  const wanted = byId(chosenPageId.value) ?? byId(draftPageId.value);
  // While that page reloads, or after it has closed, another app's page must not get what was written about it.
  if (wanted) return wanted.active ? wanted : (open.find(({ origin }) => origin === wanted.origin) ?? wanted);
  return open.find((page) => page.self) ?? open[0];
});

export const pageId = computed(() => page.value?.pageId);

let socket: CockpitSocket | undefined;
const listeners = new Set<(frame: ToCockpit) => void>();

export const tellBridge = (frame: FromCockpit) => socket?.send(frame);

export function onBridge<Type extends ToCockpit["type"]>(
  type: Type,
  handle: (frame: Extract<ToCockpit, { type: Type }>) => void,
): void {
  listeners.add((frame) => frame.type === type && handle(frame as Extract<ToCockpit, { type: Type }>));
}

// A refused handshake does not say why, so this call also finds out whether the token still holds.
const refreshConnectInfo = () =>
  api<ConnectInfo>("connect").then(
    (info) => {
      connectInfo.value = info;
    },
    () => {},
  );

export function followBridge(): void {
  onBridge("roster", (roster) => {
    agents.value = roster.agents;
    pages.value = roster.pages;
    browserTabs.value = roster.tabs;
    sites.value = roster.sites;
    pageErrors.value = roster.errors;
    rosterKnown.value = true;
  });
  onBridge("questions", (frame) => {
    questions.value = frame.questions;
    clockSkew.value = frame.now - Date.now();
  });
  document.addEventListener("visibilitychange", () => {
    tabVisible.value = !document.hidden;
  });
  const noteUse = () => isBound() && pageId.value && tellBridge({ type: "used", pageId: pageId.value });
  addEventListener("pointerdown", noteUse);
  addEventListener("focusin", noteUse);

  effect(() => {
    if (!token.value) return;
    const changeTo = (state: "open" | "lost") => () => {
      // "The bridge does not answer" is no longer true.
      if (state === "open" && connection.value === "lost") problem.value = null;
      connection.value = state;
      refreshConnectInfo();
    };
    socket = connect(base, token.value, {
      opened: changeTo("open"),
      lost: changeTo("lost"),
      frame: (frame) =>
        batch(() => {
          for (const listener of listeners) listener(frame);
        }),
      revoked: () => {
        token.value = null;
      },
    });
    return () => {
      socket?.close();
      connection.value = "connecting";
      questions.value = [];
    };
  });
}
