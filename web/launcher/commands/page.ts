import { failedLoad } from "../core/document-load.ts";
import { keepsDocument, STAYED } from "../dom/address.ts";
import { navigationOf } from "../dom/tree.ts";
import type { Call, Host } from "../host.ts";
import { type Command, type Commands, done, flag, number, optionalText, text, webUrl, within } from "./command.ts";
import { acceptingDialogs } from "./dialogs.ts";
import { find } from "./find.ts";

/** Both stay below the bridge's limit for a command, so that the agent reads the cause. */
const LEAVE_MS = 10_000;
const LOAD_MS = 3000;

function loaded(host: Host): unknown {
  const load = new Promise((resolve) => addEventListener("load", resolve, { once: true }));
  return document.readyState === "complete" || Promise.race([load, host.sleep(LOAD_MS)]);
}

/** Ends in the next document, which runs the command again with `carried` set. */
async function leaveBy(go: () => void, call: Call, host: Host) {
  const { dialogs } = await acceptingDialogs(call, host, () => (call.carried ? loaded(host) : depart(go, call, host)));
  const status = call.carried ? failedLoad()?.responseStatus : undefined;
  return status ? { ok: true, status, dialogs: dialogs.length ? dialogs : undefined } : done(dialogs);
}

async function depart(go: () => void, call: Call, host: Host) {
  call.carry(() => true);
  call.progress("The navigation began.");
  // A router that uses the Navigation API keeps the document.
  const navigation = navigationOf(window);
  const routed = new Promise((resolve) => navigation?.addEventListener("navigatesuccess", resolve, { once: true }));
  const dropped = new Promise<"dropped">((resolve) =>
    addEventListener(STAYED, () => resolve("dropped"), { once: true }),
  );
  go();
  const end = await Promise.race([routed, dropped, host.sleep(LEAVE_MS)]);
  if (end === "dropped")
    throw new Error("The page has not left: the address was refused, or gave a download or no content.");
  if (end) return;
  throw new Error(
    "The page has not left after 10 s. The server is slow, it answered with a download or no content, " +
      "or the page asked the human whether to stay.",
  );
}

const navigate: Command<"url"> = (args, call, host) => {
  const url = webUrl(args);
  const keepsPage = host.browser || url.origin === location.origin;
  if (call.carried || (keepsPage && !keepsDocument(url.href))) {
    return leaveBy(() => location.assign(url), call, host);
  }
  // In the human's tab, a document of another origin is another page to the bridge, and could not finish this call.
  location.assign(url);
  return true;
};

function frameTree(view: Document | null, id: string, host: Host): object {
  const childId = (index: number) => (id === "host" ? `f${index}` : `${id}/${index}`);
  return {
    id,
    url: view && host.mask.url(view.URL),
    title: view?.title ?? null,
    readyState: view?.readyState ?? null,
    sameOrigin: !!view,
    childFrames: [...(view?.querySelectorAll("iframe") ?? [])].map((frame, index) => ({
      ...frameTree(frame.contentDocument, childId(index), host),
      name: frame.name,
      src: host.mask.url(frame.src),
    })),
  };
}

/** A hidden tab draws no frames, so a smooth scroll would never end there. */
async function scroll(smooth: boolean, host: Host, move: (behavior: ScrollBehavior) => void, position: () => string) {
  const animated = smooth && !document.hidden;
  move(animated ? "smooth" : "instant");
  for (let last = "", turns = 0; animated && last !== position() && turns < 20; turns++) {
    last = position();
    await host.sleep(150);
  }
}

const readStorage =
  (name: "localStorage" | "sessionStorage"): Command<"key" | "maxChars"> =>
  (args) => {
    const key = text(args, "key");
    const value = window[name].getItem(key);
    return { key, value: value && within(args, 100_000, value) };
  };

export const page: Commands<"Page" | "Storage" | "Performance"> = {
  "Page.getMeta": (_args, _call, host) => ({
    url: host.mask.url(location.href),
    title: document.title,
    readyState: document.readyState,
    referrer: host.mask.url(document.referrer),
    ua: navigator.userAgent,
  }),

  async "Page.scrollTo"(args, _call, host) {
    const [top, left] = [number(args, "top", 0), number(args, "left", 0)];
    const smooth = optionalText(args, "behavior") === "smooth";
    await scroll(
      smooth,
      host,
      (behavior) => scrollTo({ top, left, behavior }),
      () => `${scrollX} ${scrollY}`,
    );
    return { top: scrollY, left: scrollX };
  },

  async "Page.scrollIntoView"(args, _call, host) {
    const element = find(args, host);
    const move = (behavior: ScrollBehavior) => element.scrollIntoView({ block: "center", inline: "nearest", behavior });
    await scroll(flag(args, "smooth"), host, move, () => JSON.stringify(element.getBoundingClientRect()));
    return true;
  },

  "Page.reload": (_args, call, host) => leaveBy(() => location.reload(), call, host),
  "Page.navigate": navigate,
  "Page.getFrameTree": (_args, _call, host) => ({ frameTree: frameTree(document, "host", host) }),

  "Storage.localStorageGet": readStorage("localStorage"),
  "Storage.sessionStorageGet": readStorage("sessionStorage"),
  "Storage.localStorageSet"(args) {
    const value = typeof args.value === "object" ? JSON.stringify(args.value) : text(args, "value");
    localStorage.setItem(text(args, "key"), value);
    return true;
  },
  "Storage.localStorageClear"() {
    localStorage.clear();
    return true;
  },
  "Storage.cookies": (args) => within(args, 2000, document.cookie),

  "Performance.getEntries"(args, _call, host) {
    const own = (name: string) => name.startsWith(`${host.bridge}/`) || /\/aiti-[a-z]+\.js/.test(name);
    const entries = performance.getEntries().filter(({ name }) => !own(name));
    return entries.slice(Math.max(0, entries.length - number(args, "count", 10))).map((entry) => ({
      name: host.mask.url(entry.name.slice(0, 2000)),
      type: entry.entryType,
      duration: Math.round(entry.duration),
      size: (entry as PerformanceResourceTiming).transferSize ?? null,
    }));
  },
};
