// Where the browser moves the focus, for a press of the mouse and for Tab.

import { childrenOf, closest, isElement, isFrame, isTag, isVisible } from "../../../dom/tree.ts";
import type { Host } from "../../../host.ts";
import { sliceIsOver, tick } from "../../pace.ts";
import { active, blur, focus, radioGroup } from "../focus.ts";

const FOCUSABLE =
  "a[href],button,input,select,textarea,summary,[tabindex],[contenteditable],audio[controls],video[controls]";

const isFocusable = (element: Element) =>
  element.matches(FOCUSABLE) &&
  !element.matches(":disabled") &&
  (element.hasAttribute("tabindex") || element.getAttribute("contenteditable") !== "false");

/** What pressing the mouse does to the focus. */
export function focusAt(hit: Element): void {
  const target = closest(hit, (outer) => isFocusable(outer) || outer.shadowRoot?.delegatesFocus);
  const current = active();
  if (target) focus(target);
  else if (current) blur(current);
}

function isTabStop(element: Element): boolean {
  if (!isFocusable(element) || Number(element.getAttribute("tabindex")) < 0 || !isVisible(element)) return false;
  if (isFrame(element) || element.shadowRoot?.delegatesFocus) return false;
  if (!isTag(element, "input") || element.type !== "radio" || element.checked) return true;
  return !radioGroup(element).some((radio) => radio.checked);
}

/** Tab: positive `tabindex` first, then the order of the rendered tree, within an open modal if there is one. */
export async function focusNext(from: Element, backwards: boolean, host: Host): Promise<void> {
  const stops: Element[] = [];
  const stack: Node[] = [closest(from, (outer) => outer.matches("dialog:modal")) ?? document.documentElement];
  const sameGroup: Element[] = isTag(from, "input") && from.type === "radio" ? radioGroup(from) : [];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (sliceIsOver()) await tick();
    if (!isElement(node) || node === host.ui || node.hasAttribute("inert")) continue;
    if (node === from || (isTabStop(node) && !sameGroup.includes(node))) stops.push(node);
    for (const child of childrenOf(node).reverse()) stack.push(child);
  }
  const rank = (stop: Element) => (isTag(stop, "body") ? 0 : Math.max((stop as HTMLElement).tabIndex, 0) || 1e6);
  stops.sort((a, b) => rank(a) - rank(b));
  if (backwards) stops.reverse();
  const start = stops.indexOf(from);
  for (const stop of [...stops.slice(start + 1), ...stops.slice(0, Math.max(start, 0))]) {
    const before = active();
    // The app may pass the focus on, as a trap's guard does.
    if (!focus(stop) && active() === before) continue;
    active()?.scrollIntoView({ block: "nearest", behavior: "instant" });
    if (isTag(stop, "input") && active() === stop && stop.selectionStart !== null) stop.select();
    return;
  }
}
