import { isTag } from "./tree.ts";

export const words = (list: string) => new Set(list.split(" "));

const pairs = (list: string) => new Map(list.split(" ").map((pair) => pair.split(":") as [string, string]));

const TAG_ROLES = pairs(
  "article:article aside:complementary blockquote:blockquote button:button canvas:canvas caption:caption " +
    "dd:definition details:group dialog:dialog dt:term fieldset:group figure:figure form:form frame:iframe " +
    "h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator iframe:iframe li:listitem " +
    "main:main menu:list meter:meter nav:navigation ol:list optgroup:group option:option output:status " +
    "p:paragraph progress:progressbar search:search summary:button table:table td:cell textarea:textbox " +
    "del:deletion s:deletion tr:row ul:list video:video audio:audio",
);

const INPUT_ROLES = pairs(
  "button:button checkbox:checkbox file:button image:button number:spinbutton radio:radio range:slider " +
    "reset:button search:searchbox submit:button",
);

export const isEditingHost = (element: Element) =>
  element.hasAttribute("contenteditable") &&
  (element as HTMLElement).isContentEditable &&
  !element.parentElement?.isContentEditable;

/** The part of the EditContext API that aiti uses. */
export interface EditContext extends EventTarget {
  text: string;
  selectionStart: number;
  selectionEnd: number;
  updateText(start: number, end: number, text: string): void;
  updateSelection(start: number, end: number): void;
}

export const editContextOf = (element: Element) => (element as { editContext?: EditContext | null }).editContext;

const isLabelled = (element: Element) => element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");

function implicitRole(element: Element): string {
  const tag = element.localName;
  switch (tag) {
    case "input": {
      const { type, list } = element as HTMLInputElement;
      return type === "hidden" ? "" : (INPUT_ROLES.get(type) ?? (list ? "combobox" : "textbox"));
    }
    case "select": {
      const { multiple, size } = element as HTMLSelectElement;
      return multiple || size > 1 ? "listbox" : "combobox";
    }
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "img":
      return element.getAttribute("alt") === "" ? "" : "img";
    case "svg":
      return isLabelled(element) || isTag(element.firstElementChild, "title") ? "img" : "";
    case "section":
      return isLabelled(element) ? "region" : "";
    case "header":
    case "footer":
      if (element.closest("article,aside,main,nav,section")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    case "th": {
      const scope = element.getAttribute("scope");
      const headsRow = scope ? scope.startsWith("row") : isTag(element.nextElementSibling, "td");
      return headsRow ? "rowheader" : "columnheader";
    }
    default:
      return TAG_ROLES.get(tag) ?? "";
  }
}

/** The ARIA role; empty for a generic or presentational element. */
export function roleOf(element: Element): string {
  if (!element.hasAttributes()) return implicitRole(element);
  const given = element.getAttribute("role")?.trim().split(/\s+/)[0]?.toLowerCase();
  if (given === "none" || given === "presentation" || given === "generic") {
    return element.matches("a[href],button,input,select,textarea") ? implicitRole(element) : "";
  }
  if (given) return given === "image" ? "img" : given;
  return isEditingHost(element) || editContextOf(element) ? "textbox" : implicitRole(element);
}

/** The tags whose role `implicitRole` works out from more than the tag, other than an input's. */
const CONDITIONAL_TAGS = pairs(
  "combobox:select listbox:select link:a,area img:img,svg region:section banner:header contentinfo:footer " +
    "rowheader:th columnheader:th",
);

/** A selector for at least all the elements with this role, which spares a search the rest of a large page. */
export function mayHaveRole(role: string): string {
  // No selector finds an element by its `EditContext`, which makes it a textbox.
  if (role === "textbox") return "*";
  const tags = [...TAG_ROLES].flatMap(([tag, given]) => (given === role ? tag : []));
  return ["[role]", "input", ...tags, CONDITIONAL_TAGS.get(role) ?? []].flat().join();
}

export const mayBeTextbox = (element: Element) =>
  element.hasAttributes() || /^(input|textarea)$/.test(element.localName);

export const OVERLAYS = words("dialog alertdialog menu listbox");
export const CONTROLS = words(
  "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider " +
    "spinbutton switch tab textbox treeitem",
);

export const FIELDS = "input:not([type=hidden]),textarea,select,[role=textbox],[role=combobox]";
