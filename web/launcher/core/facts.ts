// What the bridge knows about a page without asking.

import type { Device, PageFacts } from "../../protocol/index.ts";
import * as link from "./link.ts";
import { always } from "./listeners.ts";
import { mask } from "./mask.ts";
import { attempt, stringify } from "./natives.ts";

const POLL_MS = 1000;
const SAMPLED_ELEMENTS = 40;
const MARKS = {
  react: /^__react/,
  vue: /^__vue/,
  svelte: /^__svelte/,
  angular: /^__ngContext/,
  next: /^__next_f|^__NEXT/,
};
const GLOBAL_MARKS = ["__svelte", "__next_f", "__NEXT_DATA__"];

function frameworks(): string[] {
  const keys = GLOBAL_MARKS.filter((name) => name in window);
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_ELEMENT);
  for (let seen = 0; seen < SAMPLED_ELEMENTS; seen++) {
    keys.push(...Object.getOwnPropertyNames(walker.currentNode));
    if (!walker.nextNode()) break;
  }
  return Object.entries(MARKS).flatMap(([name, mark]) => (keys.some((key) => mark.test(key)) ? name : []));
}

let timeZone: string | undefined;

function device(): Device {
  timeZone ??= attempt(() => Intl.DateTimeFormat().resolvedOptions().timeZone) ?? "";
  return {
    userAgent: navigator.userAgent,
    screen: `${screen.width}x${screen.height}`,
    viewport: `${innerWidth}x${innerHeight}`,
    dpr: devicePixelRatio,
    touch: navigator.maxTouchPoints > 0,
    online: navigator.onLine,
    cores: navigator.hardwareConcurrency ?? 0,
    mem: Reflect.get(navigator, "deviceMemory") ?? null,
    lang: navigator.language,
    tz: timeZone,
    webdriver: !!navigator.webdriver,
  };
}

export function watchFacts(changed: (facts: PageFacts) => void) {
  let told = "";
  let place = "";
  const currentPlace = () => location.href + document.title;

  function read(): PageFacts {
    place = currentPlace();
    const facts = {
      url: mask.url(location.href.slice(0, 4000)),
      title: mask.text(String(document.title)).slice(0, 400),
      hidden: document.hidden,
      focused: document.hasFocus(),
      framed: window !== top,
      frameworks: attempt(frameworks) ?? [],
      device: device(),
    };
    told = stringify(facts);
    return facts;
  }

  function check() {
    // A change before the welcome would count as told, and never be sent.
    if (!link.ready()) return;
    const before = told;
    const facts = read();
    if (told !== before) changed(facts);
  }

  // Polling sees `pushState`, a new title and a late framework without touching the app's objects.
  function poll() {
    check();
    setTimeout(poll, POLL_MS);
  }
  setTimeout(poll, POLL_MS);
  for (const type of ["focus", "blur", "visibilitychange", "DOMContentLoaded", "load"]) always(type, check, false);

  return {
    read,
    /** Cheap enough to run after every call. */
    checkPlace() {
      if (place !== currentPlace()) check();
    },
  };
}
