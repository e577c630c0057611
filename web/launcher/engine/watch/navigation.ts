// Notices that a document is about to go, so that no step runs on a page that is leaving.

import { closest, isTag, navigationOf } from "../../dom/tree.ts";
import { newTab } from "./gestures.ts";
import type { Patches } from "./patches.ts";
import type { Work } from "./work.ts";

/** A link or a form starts its navigation in a later task, and some browsers tell of it later still. */
const START_MS = 500;

export interface NavigationListener {
  note(text: string): void;
  /** `false`: the navigation was abandoned. */
  leaving(leaving: boolean): void;
  maskUrl(url: string): string;
}

export function watchNavigation(view: typeof window, patches: Patches, work: Work, listener: NavigationListener) {
  let staying = false;
  const expect = () => {
    const job = work.add("reply", "a navigation", START_MS);
    for (const type of ["beforeunload", "popstate", "hashchange"]) patches.listen(view, type, () => work.end(job));
    patches.listen(navigation, "navigatesuccess", () => work.end(job));
    return job;
  };
  /** The app's handlers have had their say only once the dispatch is over. */
  const unlessPrevented = (event: Event, then: () => void) => queueMicrotask(() => event.defaultPrevented || then());
  const navigation = navigationOf(view);
  const staysHere = (target: string) => /^(|_self|_top|_parent)$/.test(target);

  patches.listen(view, "click", (event: MouseEvent) => {
    const link = closest(event.composedPath()[0] as Element, (outer) => isTag(outer, "a") && outer.href);
    if (!isTag(link, "a") || event.isTrusted) return;
    const address = listener.maskUrl(link.href).slice(0, 200);
    const external = !/^(https?|javascript):$/.test(link.protocol);
    staying = external || link.hasAttribute("download");
    const job = !staying && link.protocol !== "javascript:" && !link.href.includes("#") && !link.target && expect();
    queueMicrotask(() => job && event.defaultPrevented && work.end(job));
    unlessPrevented(event, () => {
      if (link.hasAttribute("download")) listener.note(`download: ${link.download || address}`);
      else if (external) listener.note(`The link hands ${address} to another program, which may need the human.`);
      else if (link.target === "_blank") listener.note(newTab(address));
    });
  });
  patches.listen(view, "submit", (event) => {
    const attribute = (name: string) => (event.target as Element).getAttribute(name) ?? "";
    unlessPrevented(event, () => attribute("method") !== "dialog" && staysHere(attribute("target")) && expect());
  });
  patches.after(view.HTMLFormElement.prototype, "submit", expect);
  patches.listen(view, "hashchange", () => work.end(work.add("task", "a hash change")));
  for (const method of ["back", "forward", "go"]) patches.after(view.History.prototype, method, expect);

  patches.listen(view, "beforeunload", () => {
    if (staying) staying = false;
    else if (view === window) listener.leaving(true);
    else if (view.frameElement) {
      const job = work.add("task", "a frame's navigation");
      patches.listen(view.frameElement, "load", () => work.end(job));
    }
  });
  if (view === window) patches.listen(navigation, "navigateerror", () => listener.leaving(false));
}
