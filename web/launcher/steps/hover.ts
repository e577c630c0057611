// Finds the hovers without which a replay would not reach an element: a row's buttons, a menu that opens by itself.

import { attempt } from "../core/natives.ts";
import { isMarkedRow, wordHolders } from "../dom/rows.ts";
import { closest, contains, isAlive, isElement, parentOf } from "../dom/tree.ts";

const REVEALING_PROPERTIES = ["display", "visibility", "pointer-events", "max-height"];
/** What a script adds this soon after the pointer came is taken to be its answer. */
const ANSWER_MS = 100;
/** No larger part of the page is watched for that, since the pointer moves all the time. */
const WATCHED_ELEMENTS = 100;
const REMEMBERED_TRIGGERS = 10;
const HOLDER_LEVELS = 4;

const knownSheets = new WeakMap<CSSStyleSheet, { length: number; selectors: string[] }>();

function revealingSelectors(rules: CSSRuleList | undefined, outer = ""): string[] {
  return [...(rules ?? [])].flatMap((rule) => {
    const { selectorText, style, cssRules } = rule as CSSStyleRule;
    const selector = selectorText ? selectorText.replaceAll("&", () => `:is(${outer})`) : outer;
    const reveals =
      style && selector.includes(":hover") && REVEALING_PROPERTIES.some((name) => style.getPropertyValue(name));
    const inner = cssRules ?? attempt(() => (rule as CSSImportRule).styleSheet?.cssRules);
    return [
      ...(reveals ? selector.split(/,(?![^(]*\))/).filter((part) => part.includes(":hover")) : []),
      ...(inner?.length ? revealingSelectors(inner, selector) : []),
    ];
  });
}

function selectorsOf(sheet: CSSStyleSheet): string[] {
  // A style sheet from another origin cannot be read.
  const rules = attempt(() => sheet.cssRules);
  if (!rules) return [];
  if (knownSheets.get(sheet)?.length !== rules.length) {
    knownSheets.set(sheet, { length: rules.length, selectors: revealingSelectors(rules) });
  }
  return knownSheets.get(sheet)?.selectors ?? [];
}

/** Words beside what a hover has revealed, or else the element around it. */
function placeToHover(revealed: Element): Element | null {
  let holder = parentOf(revealed);
  for (let level = 0; holder && level < HOLDER_LEVELS; level++, holder = parentOf(holder)) {
    if (!holder.matches(":hover") || holder.localName === "body") break;
    const [words] = wordHolders(holder, revealed);
    const trigger = [...holder.querySelectorAll("button")].find((button) => !revealed.contains(button));
    const place = isMarkedRow(holder) ? (words ?? trigger) : (trigger ?? words);
    if (place?.checkVisibility()) return place;
  }
  return parentOf(revealed);
}

export class Hovers {
  /** Those that were closed as the pointer came, since the last press. */
  private triggers: Element[] = [];
  private addedOnHover = new WeakSet<Node>();
  private observer = new MutationObserver((records) => {
    for (const { addedNodes } of records)
      for (const node of addedNodes) if (isElement(node)) this.addedOnHover.add(node);
  });
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** Call as the pointer enters an element, before the app hears of it. */
  enter(element: Element): void {
    const trigger = element.closest("[aria-expanded=false]");
    if (trigger)
      this.triggers = [...this.triggers.filter((each) => each !== trigger), trigger].slice(-REMEMBERED_TRIGGERS);
    const around = closest(element, isMarkedRow) ?? element.parentElement?.parentElement;
    if (!around || around.matches("html") || around.getElementsByTagName("*")[WATCHED_ELEMENTS]) return;
    this.observer.observe(around, { childList: true, subtree: true });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.observer.disconnect(), ANSWER_MS);
  }

  /** What to hover over, in order, to reach an element that is being pressed. */
  takeFor(element: Element): Element[] {
    this.observer.disconnect();
    const opened = this.triggers
      .splice(0)
      .filter((each) => each.matches("[aria-expanded=true]") && !contains(each, element));
    const selectorsByRoot = new Map<Node, string[]>();
    const places: Element[] = [];
    for (let outer: Element | null = element; outer && outer.localName !== "body"; outer = parentOf(outer)) {
      const root = outer.getRootNode() as Document;
      if (!selectorsByRoot.has(root)) {
        selectorsByRoot.set(root, [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(selectorsOf));
      }
      const revealed = outer;
      const byStyle = selectorsByRoot.get(root)?.some((selector) => attempt(() => revealed.matches(selector)));
      const byScript = this.addedOnHover.has(revealed) && !opened.length && !revealed.parentElement?.matches("body");
      const place = (byStyle || byScript) && placeToHover(revealed);
      if (place) places.unshift(place);
    }
    return [...new Set([...opened, ...places])].filter(isAlive);
  }
}
