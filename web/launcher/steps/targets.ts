// Chooses a lasting target for an element, and proves with the engine's own search that it means no other.

import type { Target } from "../../protocol/index.ts";
import { firstWords, nameOf, shownText, squeeze } from "../dom/aria.ts";
import { GENERATED } from "../dom/generated-names.ts";
import { CONTROLS, FIELDS, roleOf } from "../dom/roles.ts";
import { ownTextOf, rowOf, wordHolders } from "../dom/rows.ts";
import { findableTest, search } from "../dom/search.ts";
import { quote } from "../dom/text.ts";
import { closest, frameOf, isAlive, parentOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { pageRoots } from "./page-roots.ts";

export interface Choice {
  element: Element;
  target: Target;
  description: string;
  /** Set if no target is proven. `target` then only describes the element. */
  notReplayable?: string;
}

const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
const NAMING_ATTRIBUTES = ["name", "aria-label", "title", "placeholder", "for", "href"];
const REGIONS = "dialog,nav,header,footer,aside,main,form";
/** Ids that libraries number, or that hold a record's key, may be another element's next time. */
const NUMBERED = /\d|^(mui|ember|react|rc|mantine|downshift|el-id|base-ui|bits|reka|ng|cdk|mat)[-_]/;
/** Classes that come and go with the pointer or with the app's state. */
const STATE_CLASS = /hover|focus|activ|select|open|check|drag|chosen|current|dirty|touched|valid|^(is|has|ng)-/i;
/** Words that may be another row's next time: a position, a time, a count. */
const PASSING_WORDS = /^\P{L}*$|\bago\b|just now|\d:\d\d/iu;
const WORDS_CHARS = 100;
const ROW_TEXTS = 3;
/** No further target is tried after this time, since the human's input waits. */
const TRYING_MS = 150;

const attributeSelector = (name: string, value: string) => `[${name}="${value.replace(/["\\]/g, "\\$&")}"]`;

function testIdsOf(element: Element): string[] {
  return TEST_IDS.flatMap((name) => {
    const value = element.getAttribute(name);
    return value && !/\n|\d{4}|[\da-f]{8}/i.test(value) ? attributeSelector(name, value) : [];
  });
}

export const hasTestId = (element: Element) => testIdsOf(element).length > 0;

/** The selectors that the element's author wrote, most telling first. */
function ownSelectors(element: Element): string[] {
  const tag = CSS.escape(element.localName);
  const isLasting = (name: string) => !!name && !GENERATED.test(name) && !NUMBERED.test(name);
  const id = element.getAttribute("id") ?? "";
  const attributes = NAMING_ATTRIBUTES.flatMap((name) => {
    const value = element.getAttribute(name) ?? "";
    const isUsable =
      name === "name" || name === "for"
        ? /^[a-z_[\].-]+$/i.test(value) && !GENERATED.test(value.replace(/\W/g, ""))
        : /^.{2,80}$/.test(value);
    return isUsable ? tag + attributeSelector(name, value) : [];
  });
  const choice = element.matches("[type=radio],[type=checkbox]") && element.getAttribute("value");
  if (choice && attributes[0] && /^[\w -]+$/.test(choice))
    attributes.push(attributes[0] + attributeSelector("value", choice));
  const classes = [...element.classList].filter((name) => isLasting(name) && !STATE_CLASS.test(name));
  return [
    ...(isLasting(id) ? [`#${CSS.escape(id)}`] : []),
    ...attributes,
    ...(classes.length
      ? [
          tag +
            classes
              .slice(0, 3)
              .map((name) => `.${CSS.escape(name)}`)
              .join(""),
        ]
      : []),
  ];
}

/** Selectors that end where one for the element can go on: in a named region, a shadow root or a frame. */
function scopesOf(element: Element): string[] {
  const scopes = [];
  for (let outer = parentOf(element); outer && scopes.length < 4; outer = parentOf(outer)) {
    const isRegion =
      outer.matches(`${REGIONS},[role=dialog],[role=menu],section,fieldset,iframe`) || !!outer.shadowRoot;
    const [named] = [...testIdsOf(outer), ...ownSelectors(outer).filter((each) => isRegion || each.startsWith("#"))];
    const role = outer.getAttribute("role");
    const selector = named ?? (isRegion && (role ? attributeSelector("role", role) : CSS.escape(outer.localName)));
    if (selector) scopes.push(`${selector}${outer.getRootNode() === element.getRootNode() ? " " : " >>> "}`);
  }
  return scopes;
}

const isUsable = (words: string) => !!words && words.length <= WORDS_CHARS;

function rowTextsOf(element: Element, row: Element | null): string[] {
  const texts = [];
  for (const holder of row ? wordHolders(row, row === element ? undefined : element) : []) {
    const words = squeeze(ownTextOf(holder));
    if (isUsable(words) && !PASSING_WORDS.test(words)) texts.push(words);
    if (texts.length === ROW_TEXTS) break;
  }
  return texts;
}

/** Whether a neighbouring row has the same control, even if it shows only under the pointer. */
function hasTwin(element: Element, row: Element | null, name: string): boolean {
  const neighbours = [row?.previousElementSibling, row?.nextElementSibling];
  const label = element.getAttribute("aria-label");
  const isTwin = (other: Element) =>
    other.textContent === element.textContent && other.getAttribute("aria-label") === label && nameOf(other) === name;
  return neighbours.some((other) =>
    [...(other?.querySelectorAll(CSS.escape(element.localName)) ?? [])].slice(0, 50).some(isTwin),
  );
}

interface Facts {
  /** Empty if the element is hidden from a search by role. */
  role: string;
  name: string;
  text: string;
  rowTexts: string[];
  /** Only its row tells the element from others, or will once the list has more rows. */
  needsRow: boolean;
}

/** The targets worth trying, best first. None goes by position. */
function* candidatesFor(element: Element, { role, name, text, rowTexts, needsRow }: Facts): Generator<Target> {
  function* scopedByRow(target: Target) {
    if (!needsRow) yield target;
    for (const row of rowTexts) yield { ...target, row };
  }
  const tag = CSS.escape(element.localName);
  const byRole = role ? { role } : {};
  // A table has too many cells to name them all at each click.
  const isCell = /cell$|^row$/.test(role) && isUsable(text);
  const byWords =
    role && isUsable(name) && !isCell ? { role, name, exact: true } : isUsable(text) && { text, exact: true };
  const testIds = testIdsOf(element);
  const [plainId] = testIds.filter((selector) => !/\d/.test(selector));
  if (plainId) yield* scopedByRow({ selector: plainId });
  if (byWords) yield* scopedByRow(byWords);
  if (role && !name && needsRow) yield* scopedByRow({ role });
  const selectors = [...testIds, ...ownSelectors(element)];
  for (const selector of selectors) yield* scopedByRow({ selector, ...(byWords || byRole) });
  for (const scope of scopesOf(element)) {
    const own = byWords ? tag : (selectors[0] ?? tag);
    yield* scopedByRow({ selector: scope + own, ...(byWords || byRole) });
  }
  if (role && CONTROLS.has(role)) yield* scopedByRow({ role, ...byWords });
  else if (/^(html|body|canvas|video|input|select|textarea|\w+-.*)$/.test(tag)) yield* scopedByRow({ selector: tag });
}

function isProven(target: Target, element: Element, host: Host): boolean {
  // A target that holds a secret would be masked, and then match nothing.
  if (Object.values(target).some((words) => typeof words === "string" && host.mask.text(words) !== words)) return false;
  const searching = search(target, host, document, pageRoots);
  let round = searching.next();
  while (!round.done) round = searching.next();
  const [first, second] = round.value.elements;
  // A text means its innermost element, and what is sent to that reaches the element around it.
  const isOwnText =
    !!target.text && !target.selector && !!first && !closestControl(first, element) && element.contains(first);
  return !second && (first === element || isOwnText);
}

/** A control between `inner` and `outer`, which would take an input in the place of `outer`. */
function closestControl(inner: Element, outer: Element): boolean {
  return closest(inner, (each) => each === outer || CONTROLS.has(roleOf(each))) !== outer;
}

function descriptionOf(element: Element, { name, rowTexts: [rowText] }: Facts, target: Target): string {
  const words = name || (element.matches(`${FIELDS},[contenteditable],html,body`) ? "" : firstWords(element));
  const row = target.row ?? rowText;
  const kind = roleOf(element) || element.localName;
  const place = (row && row !== words ? ` in ${quote(row, 50)}` : "") + (frameOf(element) ? " in a frame" : "");
  return `${kind}${words ? ` ${quote(words, 60)}` : ""}${place}`;
}

/** Call before the app reacts. */
export function chooseTarget(element: Element, host: Host): Choice {
  const deadline = performance.now() + TRYING_MS;
  const isFindable = findableTest(host)(element);
  const role = roleOf(element);
  const name = nameOf(element, role);
  const hasOwnWords = isFindable && !element.matches(`${FIELDS},[contenteditable]`) && isUsable(firstWords(element));
  const text = hasOwnWords ? shownText(element) : "";
  const row = rowOf(element);
  const rowTexts = rowTextsOf(element, row);
  const needsRow = rowTexts.length > 0 && row !== element && hasTwin(element, row, name);
  const facts = { role: isFindable ? role : "", name, text, rowTexts, needsRow };

  let notReplayable = isAlive(element) ? "only its position tells it from other elements" : "its element had gone";
  const tried = new Set<string>();
  for (const target of isAlive(element) ? candidatesFor(element, facts) : []) {
    if (tried.has(JSON.stringify(target))) continue;
    if (tried.size > 2 && performance.now() > deadline) {
      notReplayable = "the page is too large to prove a target in time";
      break;
    }
    tried.add(JSON.stringify(target));
    if (isProven(target, element, host)) {
      return { element, target, description: host.mask.text(descriptionOf(element, facts, target)) };
    }
  }
  // Without a target, `page_act` refuses the step.
  return { element, target: {}, description: host.mask.text(descriptionOf(element, facts, {})), notReplayable };
}

/** The first of the elements that has a proven target, or else the very first. */
export function chooseAmong([first, ...others]: [Element, ...Element[]], host: Host): Choice {
  const choice = chooseTarget(first, host);
  for (const other of choice.notReplayable ? new Set(others.filter((each) => each !== first)) : []) {
    const next = chooseTarget(other, host);
    if (!next.notReplayable) return next;
  }
  return choice;
}
