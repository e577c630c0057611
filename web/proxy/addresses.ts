// Keeps a page inside the proxy when the app names the dev server's own address. This runs ahead of the
// core. An address changes when it is used, and not in the app's data, which may be signed, hashed, compared in
// hydration, or edited and saved again.

import "./astro-notes.ts";
import { intercept } from "../launcher/core/intercept.ts";

/** The dev server's names, each as `name:port`. */
const serverHosts = document.currentScript?.dataset.serverHosts?.split(" ") ?? [];

// The proxy's import map has taken effect, and a framework that hydrates the whole document would trip over its tag.
document.querySelector("script[type=importmap][data-aiti]")?.remove();

/** The same address at the proxy, if `address` is the dev server's. Anything else is given back untouched. */
function atProxy<Address>(address: Address): Address | string {
  if (typeof address !== "string" && !(address instanceof URL)) return address;
  if (!/^\s*((http|ws)s?:)?\/\//i.test(`${address}`) || !URL.canParse(`${address}`, location.href)) return address;
  const url = new URL(`${address}`, location.href);
  if (!serverHosts.includes(`${url.hostname}:${url.port || (url.protocol.endsWith("s:") ? 443 : 80)}`)) return address;
  const origin = url.protocol.startsWith("ws") ? location.origin.replace("http", "ws") : location.origin;
  return url.origin === origin ? address : origin + url.pathname + url.search + url.hash;
}

function moveAddressAt<Owner extends object>(position: number, owner: Owner, name: keyof Owner) {
  intercept(owner, name, (proceed, args) => {
    if (position in args) args[position] = atProxy(args[position]);
    return proceed();
  });
}

const CALLS: [owner: object | undefined, names: string[], addressPosition: number][] = [
  [window, ["fetch", "Request", "WebSocket", "EventSource", "Worker", "SharedWorker", "open"], 0],
  [XMLHttpRequest.prototype, ["open"], 1],
  [Navigator.prototype, ["sendBeacon"], 0],
  [History.prototype, ["pushState", "replaceState"], 2],
  [window.ServiceWorkerContainer?.prototype, ["register"], 0],
];
for (const [owner = {}, names, position] of CALLS) {
  for (const name of names.filter((name) => name in owner)) {
    moveAddressAt(position, owner, name as never);
    const wrapped = Reflect.get(owner, name);
    if (wrapped.prototype) wrapped.prototype.constructor = wrapped;
  }
}

for (const [{ prototype }, name] of [
  [HTMLScriptElement, "src"],
  [HTMLIFrameElement, "src"],
  [HTMLLinkElement, "href"],
] as const) {
  const property = Object.getOwnPropertyDescriptor(prototype, name) as PropertyDescriptor;
  moveAddressAt(0, property, "set");
  Object.defineProperty(prototype, name, property);
  prototype.setAttribute = function (attribute, value) {
    Element.prototype.setAttribute.call(this, attribute, attribute === name ? atProxy(value) : value);
  };
}

/** Whether any of the attributes named the dev server. What an editor holds is the user's text, and stays. */
function moveAttributes(element: EventTarget | null, names: string[]): boolean {
  if (!(element instanceof Element) || element.parentElement?.isContentEditable) return false;
  const changed = names.filter((name) => {
    const value = element.getAttribute(name);
    const moved = name === "srcset" ? value?.replace(/[^\s,]\S*/g, atProxy) : atProxy(value);
    if (!moved || moved === value) return false;
    element.setAttribute(name, moved);
    return true;
  });
  return changed.length > 0;
}

// Ahead of the app's handlers, so that its router sees a link of its own origin.
for (const type of ["click", "auxclick", "contextmenu"]) {
  const moveLink = (event: Event) => {
    const link = event
      .composedPath()
      .find((target) => target instanceof Element && /^(a|area)$/.test(target.localName));
    moveAttributes(link ?? null, ["href"]);
  };
  addEventListener(type, moveLink, true);
}

addEventListener(
  "submit",
  ({ target, submitter }) => {
    moveAttributes(target, ["action"]);
    moveAttributes(submitter, ["formaction"]);
  },
  true,
);
intercept(HTMLFormElement.prototype, "submit", (proceed, _args, form) => {
  moveAttributes(form as HTMLFormElement, ["action"]);
  return proceed();
});

// A picture loads from any origin, so it moves only once it has failed: on a phone, or under the page's policy.
addEventListener(
  "error",
  (event) => {
    const failed = event.target;
    if (!(failed instanceof HTMLImageElement || failed instanceof HTMLMediaElement)) return;
    const picture = failed.parentElement?.localName === "picture" ? failed.parentElement.children : [failed];
    const moved = [...picture].filter((element) => moveAttributes(element, ["src", "srcset"]));
    if (moved.length) event.stopImmediatePropagation();
  },
  true,
);

// `location` cannot be wrapped, so a script's navigation is cancelled and made again.
window.navigation?.addEventListener("navigate", (event) => {
  const moved = atProxy(event.destination.url);
  if (moved === event.destination.url || !event.cancelable || event.formData) return;
  event.preventDefault();
  location[event.navigationType === "replace" ? "replace" : "assign"](moved);
});
