// Notices that a document is about to go, so that no step runs on a page that is leaving.

import { STAYED } from "../../dom/address.ts";
import { navigationOf } from "../../dom/tree.ts";
import type { Note } from "../notes.ts";
import { tick } from "../pace.ts";
import { linkDestinationOf, listenToClicks, submitsToNewTab } from "./links.ts";
import type { Patches } from "./patches.ts";
import type { Work } from "./work.ts";

/** A link or a form starts its navigation in a later task, and some browsers tell of it later still. */
const START_MS = 500;

export interface NavigationListener {
  note(note: Note): void;
  /** `false`: the navigation was abandoned. */
  leaving(leaving: boolean): void;
  maskUrl(url: string): string;
  isAgents(event: Event): boolean;
}

/** The app's handlers have had their say only once the dispatch is over. That of a real event outlasts microtasks. */
function afterDispatch(event: Event, then: () => void): void {
  queueMicrotask(() => (event.eventPhase === Event.NONE ? then() : tick().then(then)));
}

export function watchNavigation(view: typeof window, patches: Patches, work: Work, listener: NavigationListener) {
  let staying = false;
  const expect = () => {
    const job = work.add("reply", "a navigation", START_MS);
    for (const type of ["beforeunload", "popstate", "hashchange"]) patches.listen(view, type, () => work.end(job));
    patches.listen(navigation, "navigatesuccess", () => work.end(job));
    return job;
  };
  const unlessPrevented = (event: Event, then: () => void) =>
    afterDispatch(event, () => event.defaultPrevented || then());
  const navigation = navigationOf(view);
  const shown = (url: string) => listener.maskUrl(url).slice(0, 200);

  listenToClicks(view, patches, (event) => {
    const destination = listener.isAgents(event) ? linkDestinationOf(event) : undefined;
    if (!destination) return;
    const { kind, url } = destination;
    staying = kind === "download" || kind === "program";
    const job = kind === "here" && !url.href.includes("#") && expect();
    afterDispatch(event, () => job && event.defaultPrevented && work.end(job));
    unlessPrevented(event, () => {
      const address = shown(url.href);
      if (destination.kind === "download") listener.note({ kind: "download", file: destination.file || address });
      if (kind === "program") listener.note({ kind: "otherProgram", url: address });
      if (kind === "tab") listener.note({ kind: "newTab", url: address });
    });
  });
  const submitted = (form: Element, submitter?: Element | null) => {
    const attribute = (name: string) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
    if (attribute("method") === "dialog") return;
    if (submitsToNewTab(form, submitter))
      listener.note({ kind: "newTab", url: shown(attribute("action") || view.location.href) });
    else expect();
  };
  patches.listen(view, "submit", (event: SubmitEvent) => {
    const [form, { submitter }] = [event.target as Element, event];
    unlessPrevented(event, () => submitted(form, submitter));
  });
  patches.after(view.HTMLFormElement.prototype, "submit", (_, form) => submitted(form));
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
  if (view !== window) return;
  patches.listen(navigation, "navigateerror", () => listener.leaving(false));
  patches.listen(view, STAYED, () => {
    listener.leaving(false);
    listener.note({ kind: "stayed" });
  });
}
