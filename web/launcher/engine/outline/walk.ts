// Turns the rendered tree into lines. The stack is explicit, so depth is no limit and the walk can pause anywhere.

import {
  valueOf as fieldValue,
  indexedLabels,
  type LabelFinder,
  labelOf,
  NAMED_BY_CONTENT,
  roleOf,
  squeeze,
  UNRENDERED,
  unlabelledName,
} from "../../dom/aria.ts";
import { CONTROLS, isEditingHost, OVERLAYS, words } from "../../dom/roles.ts";
import { shadowOf } from "../../dom/shadow.ts";
import { clip } from "../../dom/text.ts";
import {
  childrenOf,
  holdsOnlyText,
  innerRoot,
  isElement,
  isForeignFrame,
  isTag,
  isVisible,
  parentOf,
} from "../../dom/tree.ts";
import { isCollapsedOrOffscreen, isTransparentText } from "../../dom/visibility.ts";
import { foreignFrameText } from "../../dom/way-out.ts";
import type { Host } from "../../host.ts";
import type { ForeignFrames } from "../frames/foreign-frames.ts";
import { fillFrameLine } from "../frames/lines.ts";
import { sliceIsOver, tick } from "../pace.ts";
import { areaAround, areaInside, isClipped, type OpenArea } from "./clipped.ts";
import { CELLS, compact, overflowOf } from "./compact.ts";
import { type Line, newLine } from "./line.ts";
import { scrollPosition, scrollsDown, statesOf } from "./states.ts";

export interface Outline {
  lines: Line[];
  /** The documents and shadow roots that the walk entered. */
  roots: (Document | ShadowRoot)[];
}

/** A line that is being filled, and its text that is not yet a line. */
interface Sink {
  line: Line;
  run: string;
  runStart: Element;
}

interface Level {
  element: Element;
  /** The text alone, if the element holds nothing else. */
  children: (Node | string)[];
  next: number;
  sink: Sink;
  /** The element has a line of its own, which is `sink.line`. */
  owns: boolean;
  block: boolean;
  pointer: boolean;
  /** Its text is invisible, or is shown as the name of a control. */
  silent: boolean;
  labelling: boolean;
  ariaHidden: boolean;
  area: OpenArea;
  /** The name or value of `sink.line` already holds its text, so only controls get a line below that. */
  onlyControls: boolean;
}

const FLATTENED = words("paragraph rowgroup caption strong emphasis code time");
const WITH_REF = words("dialog alertdialog iframe canvas video audio application");
const LEAVES = words("input textarea select img canvas video audio progress meter object");
const HOLDS_VALUE = words("textbox searchbox combobox listbox slider spinbutton progressbar meter");
const PLAIN_CONTROLS = words("link button checkbox radio");
const LONGEST_NAME = 300;

function flush(sink: Sink, ariaHidden: boolean): void {
  if (!sink.run) return;
  const text = squeeze(sink.run);
  if (text) sink.line.children.push(newLine("text", sink.runStart, text, ariaHidden));
  sink.run = "";
}

/** A framework listens on the element that it renders the whole app into. */
const isAppRoot = (element: Element) =>
  isTag(element.parentElement, "body") &&
  !element.hasAttribute("onclick") &&
  !!element.querySelector("a,button,input,select,textarea,[role]");

/** Vite's error overlay ends with a long stack of Vite's own code, which tells nothing of the app. */
const isVitesOwnStack = (element: Element) =>
  element.classList.contains("stack") && (element.getRootNode() as ShadowRoot).host?.localName === "vite-error-overlay";

const hasHandler = (element: Element) =>
  (!!(element as HTMLElement).onclick && !isAppRoot(element)) ||
  (element.hasAttributes() &&
    (element.getAttribute("draggable") === "true" || Number(element.getAttribute("tabindex") ?? -1) >= 0));

/** `undefined` for an element that holds only text, which is not read unless it is needed. */
function renderedChildren(element: Element, tag: string): Node[] | undefined {
  if (LEAVES.has(tag) || isEditingHost(element)) return [];
  if (tag !== "details" && holdsOnlyText(element, tag)) return undefined;
  const children = childrenOf(element, tag);
  return tag === "details" && !element.hasAttribute("open")
    ? children.filter((child) => isTag(child, "summary"))
    : children;
}

class Walk {
  roots: Outline["roots"] = [document];
  foreignFrames: Line[] = [];
  private labels: LabelFinder = indexedLabels();
  private ui: Element;
  private withAriaHidden: boolean;

  constructor(ui: Element, withAriaHidden: boolean) {
    this.ui = ui;
    this.withAriaHidden = withAriaHidden;
  }

  enter(element: Element, outer: Level): Level | null {
    const tag = element.localName;
    if (UNRENDERED.has(tag) || element === this.ui || (tag === "pre" && isVitesOwnStack(element))) return null;
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none" || !display) return null;
    if (tag === "br") outer.sink.run += " ";
    const block = !display.startsWith("inline") && display !== "contents";
    let role = roleOf(element);
    let ariaHidden = outer.ariaHidden;
    const hasAttributes = element.hasAttributes();
    if (hasAttributes) {
      if (element.getAttribute("hidden") === "until-found") return null;
      if (element.getAttribute("aria-hidden") === "true" || element.hasAttribute("inert")) {
        if (!this.withAriaHidden || tag === "svg") return null;
        ariaHidden = true;
      }
    }
    if (ariaHidden && OVERLAYS.has(role)) return null;

    // Reading computed styles is most of a walk's cost, so none is read that could not matter.
    const children = renderedChildren(element, tag);
    const onlyText = !children?.some(isElement);
    const plainControl = onlyText && PLAIN_CONTROLS.has(role);
    // Without a class or the like, an element has no state in which the app could show it.
    const opacity = !plainControl && hasAttributes ? style.opacity : "";
    if (opacity && (block || opacity === "0") && isCollapsedOrOffscreen(element, style, opacity)) return null;
    const transparent = isTransparentText(element, opacity);
    const visible = style.visibility === "visible";
    const pointer = plainControl || style.cursor === "pointer";
    const mayScroll = block && !plainControl && tag !== "html" && tag !== "textarea" && display !== "table-row";
    const overflow = mayScroll || (!onlyText && display !== "inline") ? style.overflow : "visible";
    const scrolls = mayScroll && overflow !== "visible" && scrollsDown(element, style);
    const control = tag === "label" ? (element as HTMLLabelElement).control : null;
    // A styled checkbox or file button hides the real control, and its label stands in for it.
    const isProxy =
      control && !isVisible(control) && /^(checkbox|radio|file)$/.test((control as HTMLInputElement).type);
    if (isProxy) role = roleOf(control);
    else if (FLATTENED.has(role)) role = "";
    const clickable =
      !control &&
      tag !== "html" &&
      tag !== "body" &&
      ((pointer && !outer.pointer) || hasHandler(element)) &&
      style.pointerEvents !== "none";
    const hasRef = visible && (clickable || scrolls || CONTROLS.has(role) || WITH_REF.has(role));
    const onlyControls = outer.onlyControls && !hasRef;
    if (onlyControls && onlyText && !shadowOf(element)) return null;
    const owns = hasRef || (visible && !onlyControls && (!!role || transparent));
    const names = !!control && (isProxy || (isVisible(control) && !control.matches("[aria-label],[aria-labelledby]")));
    const labelling = names || (outer.labelling && !owns);

    if (block || owns || ariaHidden !== outer.ariaHidden) flush(outer.sink, outer.ariaHidden);
    else if (display !== "inline" && display !== "contents") outer.sink.run += " ";
    const level: Level = {
      element,
      children: children ?? [],
      next: 0,
      sink: owns
        ? { line: newLine(role || "generic", element, "", ariaHidden), run: "", runStart: element }
        : outer.sink,
      owns,
      block: block || ariaHidden !== outer.ariaHidden,
      pointer,
      silent: !visible || labelling,
      labelling,
      ariaHidden,
      area: onlyText ? null : areaInside(element, style, overflow, outer.area),
      onlyControls,
    };
    const inner = innerRoot(element);
    if (inner) this.roots.push(inner);
    if (owns) {
      const { line } = level.sink;
      this.fillIn(level, isProxy ? control : element, role);
      line.hasRef = hasRef;
      if (transparent) line.states.push({ name: "transparent" });
      if (hasRef && isClipped(element, style, outer.area)) line.states.push({ name: "clipped" });
      if (scrolls) line.states.push({ name: "scroll", value: scrollPosition(element) });
    }
    level.silent ||= level.onlyControls;
    if (!children && !level.silent) level.children = [element.textContent];
    return level;
  }

  private fillIn(level: Level, element: Element, role: string): void {
    const { line } = level.sink;
    if (role === "row" || CELLS.has(role) || role === "listitem") {
      if (!element.hasAttributes()) return;
      line.name = clip(labelOf(element, this.labels), LONGEST_NAME);
    } else {
      const label = labelOf(element, this.labels);
      const name = label || unlabelledName(element, role);
      line.name = clip(name, LONGEST_NAME);
      level.onlyControls = !label && NAMED_BY_CONTENT.has(role) && line.name === name;
    }
    line.states = statesOf(element, role);
    if (HOLDS_VALUE.has(role) || isTag(element, "input")) {
      const value = fieldValue(element);
      line.text = value ?? "";
      level.onlyControls ||= value !== undefined;
    }
    if (isForeignFrame(element)) this.foreignFrames.push(line);
    if (isTag(element, "select")) {
      const labels = [...element.options].filter((option) => !option.hidden).map((option) => option.label);
      line.children.push(newLine("options", element, labels.join(" | "), line.ariaHidden));
      level.onlyControls = false;
    }
  }

  leave(level: Level, outer: Level): void {
    if (level.block || level.owns) flush(level.sink, level.ariaHidden);
    if (!level.owns) return;
    const kept = compact(level.sink.line);
    if (kept) outer.sink.line.children.push(kept);
  }
}

export async function flatten(top: Line): Promise<Line[]> {
  const lines = [];
  const stack = top.children.toReversed();
  for (let line = stack.pop(); line; line = stack.pop()) {
    lines.push(line);
    const overflow = overflowOf(line);
    if (overflow.length) line.children = overflow.concat(line.children);
    for (let index = line.children.length - 1; index >= 0; index--) {
      const child = line.children[index] as Line;
      child.parent = line;
      child.depth = line.depth + 1;
      stack.push(child);
    }
    if (sliceIsOver()) await tick();
  }
  return lines;
}

export async function outlineOf(
  host: Host,
  scopes: Element[],
  withAriaHidden: boolean,
  frames: ForeignFrames,
): Promise<Outline> {
  const walk = new Walk(host.ui, withAriaHidden);
  const top = newLine("", document.documentElement);
  for (const scope of scopes) {
    const element = parentOf(scope) ?? scope;
    const flags = { owns: false, block: true, pointer: false, silent: false, labelling: false };
    const inherited = { ariaHidden: false, area: areaAround(scope), onlyControls: false };
    const sink = { line: top, run: "", runStart: element };
    const stack: Level[] = [{ element, children: [scope], next: 0, sink, ...flags, ...inherited }];
    for (let level = stack[0]; level; level = stack[stack.length - 1]) {
      const node = level.children[level.next++];
      if (node === undefined) {
        stack.pop();
        walk.leave(level, stack[stack.length - 1] ?? level);
      } else if (typeof node !== "string" && isElement(node)) {
        const inner = walk.enter(node, level);
        if (inner) stack.push(inner);
        if (sliceIsOver()) await tick();
      } else if (!level.silent && (typeof node === "string" || node.nodeType === Node.TEXT_NODE)) {
        if (!level.sink.run) level.sink.runStart = level.element;
        level.sink.run += typeof node === "string" ? node : node.nodeValue;
      }
    }
  }
  if (host.browser) await Promise.all(walk.foreignFrames.map((line) => fillFrameLine(line, frames)));
  else for (const line of walk.foreignFrames) line.text = foreignFrameText();
  return { lines: await flatten(top), roots: walk.roots };
}
