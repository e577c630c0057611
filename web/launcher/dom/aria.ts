// Accessible names and values, after the W3C's "Accessible Name and Description Computation".

import { isEditingHost, roleOf, words } from "./roles.ts";
import { isSecret, MASK } from "./secrets.ts";
import { shadowOf } from "./shadow.ts";
import { drawnText, isKeyCatcher } from "./shell.ts";
import { childrenOf, holdsOnlyText, isElement, isTag } from "./tree.ts";
import { isVisuallyHiddenInput } from "./visibility.ts";

export { isSecret, MASK, roleOf };

export const NAMED_BY_CONTENT = words(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio " +
    "row rowheader switch tab tooltip treeitem",
);
/** Also aiti's own element, which moves into a modal dialog so as to stay usable. */
export const UNRENDERED = words("head script style template noscript title desc defs datalist aiti-ui");
const VALUELESS = words("button checkbox image radio reset submit");
const VALUED = words("textbox searchbox combobox slider spinbutton");
const FIRST_WORDS = 200;
const CAPTIONS: Record<string, string> = { fieldset: "legend", figure: "figcaption", table: "caption" };

/** Single spaces are not matched, so most texts are not copied. */
export const squeeze = (text: string) => text.replace(/\s{2,}|[^\S ]/g, " ").trim();

/** The elements that an attribute such as `aria-controls` names. */
export function related(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Document;
  return (element.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap((id) => root.getElementById?.(id) ?? []);
}

function generatedText(element: Element, pseudo: string): string {
  const content = getComputedStyle(element, pseudo).content;
  // The last string is the alternative text, if there is one. Icon fonts draw private-use characters.
  return content.match(/(?:^|\/ )"([^"]*)"$/)?.[1]?.replace(/\p{Co}/gu, "") ?? "";
}

interface Naming {
  /** The element being named, which must not take part in its own label. */
  owner: Element;
  /** `aria-labelledby` may point at hidden text. */
  hiddenToo?: boolean;
  generated?: boolean;
  /** How many more characters are wanted, so that a large element costs no more than a small one. */
  room?: number;
}

function counted(text: string, naming: Naming): string {
  if (naming.room) naming.room -= squeeze(text).length;
  return text;
}

function textIn(element: Element, naming: Naming, depth = 0): string {
  const tag = element.localName;
  const folded = tag === "details" && !element.hasAttribute("open");
  const isPlain = !folded && holdsOnlyText(element, tag);
  let text = isPlain ? counted(element.textContent, naming) : "";
  for (const child of isPlain || depth >= 100 ? [] : childrenOf(element, tag)) {
    if (folded && !isTag(child, "summary")) continue;
    if (naming.room !== undefined && naming.room <= 0) break;
    if (!isElement(child)) {
      if (child.nodeType === Node.TEXT_NODE) text += counted(child.nodeValue ?? "", naming);
      continue;
    }
    const childTag = child.localName;
    if (child === naming.owner || UNRENDERED.has(childTag)) continue;
    const style = getComputedStyle(child);
    const display = style.display;
    const hidden = display === "none" || style.visibility === "hidden" || child.getAttribute("aria-hidden") === "true";
    if (hidden && !naming.hiddenToo) continue;
    const role = roleOf(child);
    if (role === "group" && naming.owner.role === "treeitem") continue;
    // A widget draws what its visually hidden field holds.
    const isInput = childTag === "select" || childTag === "input";
    if (isInput && naming.owner.role === "combobox" && isVisuallyHiddenInput(child)) continue;
    const gap = (display === "inline" || display === "contents") && childTag !== "br" ? "" : " ";
    const value = VALUED.has(role) ? valueOf(child) : undefined;
    text += gap + (value ?? (ownLabel(child, childTag) || textIn(child, naming, depth + 1))) + gap;
  }
  return naming.generated ? generatedText(element, "::before") + text + generatedText(element, "::after") : text;
}

/** The text that an element shows, without that of its hidden parts. */
export const shownText = (element: Element) => squeeze(textIn(element, { owner: element }));

/** Enough of that text to tell an element by. */
export const firstWords = (element: Element) => squeeze(textIn(element, { owner: element, room: FIRST_WORDS }));

function ownLabel(element: Element, tag = element.localName): string {
  const label = element.getAttribute("aria-label")?.trim() || element.getAttribute("alt");
  if (label) return label;
  if (tag === "input") {
    const { type, value } = element as HTMLInputElement;
    if (type === "submit") return value || "Submit";
    if (type === "reset") return value || "Reset";
    if (type === "button") return value;
  }
  if (tag === "option" || tag === "optgroup") return (element as HTMLOptionElement).label;
  const first = element.firstElementChild;
  return first && first.localName === ("ownerSVGElement" in element ? "title" : CAPTIONS[tag]) ? first.textContent : "";
}

/** `element.labels` searches the whole document for each control, which is quadratic on a long form. */
export type LabelFinder = (control: Element) => Iterable<Element>;

/** Indexes each root's labels once, for naming many controls in one pass. */
export function indexedLabels(): LabelFinder {
  const indexes = new Map<Node, Map<Element | null, Element[]>>();
  return (control) => {
    const root = control.getRootNode() as Document;
    if (!indexes.has(root))
      indexes.set(
        root,
        Map.groupBy(root.querySelectorAll("label"), (label) => label.control),
      );
    return indexes.get(root)?.get(control) ?? [];
  };
}

const nativeLabels: LabelFinder = (control) => (control as HTMLInputElement).labels ?? [];

function textOfLabels(labels: Iterable<Element>, owner: Element): string {
  let text = "";
  for (const label of labels) text += ` ${textIn(label, { owner })}`;
  return text && squeeze(text);
}

/** The name that the author gave with attributes or labels, not with the element's content. */
export function labelOf(element: Element, labels = nativeLabels): string {
  if (element.hasAttribute("aria-labelledby")) {
    const parts = related(element, "aria-labelledby").map(
      (label) => ownLabel(label) || textIn(label, { owner: element, hiddenToo: !label.checkVisibility() }),
    );
    const name = squeeze(parts.join(" "));
    if (name) return name;
  }
  if ("labels" in element && !element.getAttribute("aria-label")?.trim()) {
    const name = textOfLabels(labels(element), element);
    if (name) return name;
    // The label of a custom element is meant for the control inside it.
    const host = isTag(element, "button") ? undefined : (element.getRootNode() as ShadowRoot).host;
    const isSole = host && shadowOf(host)?.querySelectorAll("input,textarea,select").length === 1;
    const outer = isSole ? [...labels(host)] : [];
    if (host && outer.length) return textOfLabels(outer, host);
  }
  return squeeze(ownLabel(element));
}

export const nameOf = (element: Element, role = roleOf(element), labels = nativeLabels) =>
  labelOf(element, labels) || unlabelledName(element, role);

/** The name of an element without a label: its content, or else a hint such as its placeholder. */
export function unlabelledName(element: Element, role: string): string {
  const byContent = NAMED_BY_CONTENT.has(role);
  const content = byContent ? shownText(element) : "";
  if (content) return content;
  for (const attribute of ["title", "placeholder", "aria-placeholder"]) {
    const hint = element.getAttribute(attribute);
    if (hint) return squeeze(hint);
  }
  return byContent && !isTag(element, "input") ? squeeze(textIn(element, { owner: element, generated: true })) : "";
}

/** An editor's text with a line for each block; `innerText` doubles the breaks between paragraphs. */
export function editorText(editor: Element): string {
  const lines = [""];
  let open = false;
  const endLine = () => {
    lines.push("");
    open = false;
  };
  const visit = (node: Node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      if (!open && /^\s*\n\s*$/.test(node.nodeValue ?? "")) return;
      lines[lines.length - 1] += node.nodeValue ?? "";
      open = true;
    } else if (isTag(node, "br")) endLine();
    else if (isElement(node) && node.getAttribute("aria-hidden") !== "true") {
      const display = getComputedStyle(node).display;
      if (display === "none") return;
      const block = !/^(inline|contents)/.test(display);
      if (block && open) endLine();
      node.childNodes.forEach(visit);
      if (block && open) endLine();
    }
  };
  editor.childNodes.forEach(visit);
  if (!open) lines.pop();
  return lines
    .join("\n")
    .replaceAll("\u00a0", " ")
    .replace(/[\u200b\ufeff]/g, "");
}

/** What a field holds, with secrets masked; `undefined` for an element that holds nothing. */
// biome-ignore lint/suspicious/noShadowRestrictedNames: the counterpart of `roleOf` and `nameOf`
export function valueOf(element: Element): string | undefined {
  if (isTag(element, "input")) {
    if (VALUELESS.has(element.type)) return undefined;
    if (element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
    return element.value && isSecret(element) ? MASK : element.value;
  }
  if (isKeyCatcher(element)) return drawnText(element);
  if (isTag(element, "textarea")) return element.value && isSecret(element) ? MASK : element.value;
  if (isTag(element, "select")) return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (isTag(element, "progress") && element.position < 0) return undefined;
  if (isTag(element, "progress") || isTag(element, "meter")) return String(element.value);
  if (isEditingHost(element)) return editorText(element);
  const given = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  if (given !== null) return given;
  return VALUED.has(roleOf(element)) ? shownText(element) : undefined;
}
