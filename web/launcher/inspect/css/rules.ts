// The style rules of a document or a shadow root as one list, each with its layer and its conditions.

import { attempt } from "../../core/natives.ts";
import { rulesOf, sheetsOf } from "../../dom/style-sheets.ts";
import type { Copies } from "./foreign-sheets.ts";
import { nestedIn, splitAt } from "./selectors.ts";

export type Tree = Document | ShadowRoot;

/** An `@scope`. Without `starts` it begins at `owner`, the element around its `<style>`. */
export interface Scope {
  starts: string[];
  ends: string[];
  owner?: Element;
}

/** What the at-rules and style rules around a rule say of it. */
interface Setting {
  /** With nesting resolved. */
  selectors: string[];
  /** The nearest style rule. */
  written?: CSSStyleRule;
  /** The at-rules as they are printed, outermost first. */
  conditions: string[];
  /** Whether its `@media` and `@supports` conditions hold. */
  isActive: boolean;
  containers: string[];
  /** Outermost first. */
  scopes: Scope[];
  layer: Layer;
}

export interface Rule extends Setting {
  style: CSSStyleDeclaration;
  written: CSSStyleRule;
  /** The rule that has the declarations, which is another if they are nested in `written`. */
  holder: CSSStyleRule;
  order: number;
  /** A class that the element must have, which spares most rules the costlier match. */
  neededClass?: string;
}

export interface TreeRules {
  rules: Rule[];
  /** The addresses of sheets that the browser keeps from the page. */
  unreadable: string[];
}

interface Layer {
  /** Its place among its siblings, after those of the layers around it. */
  places: number[];
  inner: Map<string | symbol, Layer>;
}

/** Layers rank by their first mention. */
function layerIn(outer: Layer, name: string): Layer {
  return (name ? name.split(".") : [Symbol()]).reduce((parent: Layer, part: string | symbol) => {
    const layer = parent.inner.get(part) ?? { places: [...parent.places, parent.inner.size], inner: new Map() };
    parent.inner.set(part, layer);
    return layer;
  }, outer);
}

const inScope = (selector: string) => (selector.includes(":scope") ? selector : nestedIn(":where(:scope)", selector));

function selectorsOf(list: string, { selectors, scopes }: Setting): string[] {
  const own = splitAt(",", list);
  const [parent, another] = selectors;
  if (!parent) return scopes.length ? own.map(inScope) : own;
  // `:is()` is left out where the selector means the same without it.
  const isPlain = (each: string) =>
    !another && !parent.includes("::") && (!each.includes("&", 1) || /^[.#][\w-]+$/.test(parent));
  return own.map((each) => nestedIn(isPlain(each) ? parent : `:is(${selectors.join(", ")})`, each));
}

function scopeOf({ start, end, parentStyleSheet }: CSSScopeRule, outer: Setting, tree: Tree): Scope {
  const owner = parentStyleSheet?.ownerNode?.parentElement ?? (tree as ShadowRoot).host;
  return { starts: selectorsOf(start ?? "", outer), ends: splitAt(",", end ?? "").map(inScope), owner };
}

/** Of the sheets that have a title, only the first one's set applies, unless a script has chosen by disabling others. */
function chosenSheets(tree: Tree): CSSStyleSheet[] {
  const sheets = sheetsOf(tree);
  const titled = sheets.filter(({ title }) => title);
  if (!titled.length || titled.some(({ disabled }) => disabled) || tree.querySelector("link[title][disabled]"))
    return sheets;
  const preferred = titled.find(({ ownerNode }) => !(ownerNode as Element).matches("[rel~=alternate]"));
  return sheets.filter(({ title }) => !title || title === preferred?.title);
}

export function rulesIn(tree: Tree, copies?: Copies): TreeRules {
  const view = (tree.ownerDocument ?? tree).defaultView ?? window;
  const found: TreeRules = { rules: [], unreadable: [] };
  const under = (outer: Setting, condition: string, change: Partial<Setting>): Setting => ({
    ...outer,
    conditions: [...outer.conditions, condition],
    ...change,
  });
  const underMedia = (outer: Setting, { mediaText }: MediaList) =>
    mediaText && mediaText !== "all"
      ? under(outer, `@media ${mediaText}`, { isActive: outer.isActive && view.matchMedia(mediaText).matches })
      : outer;
  // A layer that is named under a condition that fails takes no place in the order.
  const underLayer = (outer: Setting, name: string) =>
    under(outer, `@layer ${name}`.trim(), { layer: outer.isActive ? layerIn(outer.layer, name) : outer.layer });

  function add(holder: CSSStyleRule, setting: Setting) {
    const { style } = holder;
    const { written, selectors } = setting;
    const neededClass = selectors.length === 1 ? /^[^\\]*\.([\w-]+)$/.exec(selectors[0] ?? "")?.[1] : undefined;
    if (written && style.length)
      found.rules.push({ ...setting, written, holder, style, neededClass, order: found.rules.length });
  }

  function visitSheet(sheet: CSSStyleSheet | null, outer: Setting) {
    if (!sheet || sheet.disabled) return;
    const copy = copies?.get(sheet);
    const rules = rulesOf(copy?.sheet ?? sheet);
    // A copy drops its imports.
    if (!rules || copy?.text.includes("@import")) found.unreadable.push(sheet.href ?? "");
    const setting = underMedia(outer, sheet.media);
    for (const rule of rules ?? []) visit(rule, setting);
  }

  /** Undefined for a rule that holds nothing which styles an element at rest, such as `@keyframes`. */
  function settingInside(rule: CSSRule, kind: string, outer: Setting): Setting | undefined {
    const { conditionText } = rule as CSSConditionRule;
    switch (kind) {
      case "CSSStyleRule":
        return {
          ...outer,
          written: rule as CSSStyleRule,
          selectors: selectorsOf((rule as CSSStyleRule).selectorText, outer),
        };
      case "CSSMediaRule":
        return underMedia(outer, (rule as CSSMediaRule).media);
      case "CSSSupportsRule":
        return attempt(() => CSS.supports(conditionText)) ? under(outer, `@supports ${conditionText}`, {}) : undefined;
      case "CSSContainerRule":
        return under(outer, `@container ${conditionText}`, { containers: [...outer.containers, conditionText] });
      case "CSSLayerBlockRule":
        return underLayer(outer, (rule as CSSLayerBlockRule).name);
      case "CSSScopeRule": {
        const scope = rule as CSSScopeRule;
        const scopes = [...outer.scopes, scopeOf(scope, outer, tree)];
        return under(outer, `@scope${scope.start ? ` (${scope.start})` : ""}`, { scopes, selectors: [] });
      }
    }
  }

  function visit(rule: CSSRule, outer: Setting) {
    const kind = Object.prototype.toString.call(rule).slice(8, -1);
    if (kind === "CSSImportRule") {
      const { styleSheet, layerName, media } = rule as CSSImportRule;
      // Firefox gives an import whose `supports()` fails no media.
      if (!media) return;
      const setting = styleSheet?.media.mediaText ? outer : underMedia(outer, media);
      visitSheet(styleSheet, layerName === null ? setting : underLayer(setting, layerName));
    } else if (kind === "CSSLayerStatementRule") {
      for (const name of (rule as CSSLayerStatementRule).nameList) underLayer(outer, name);
    } else if (kind === "CSSNestedDeclarations") {
      // Those that stand directly in an `@scope` style its root.
      const bare = { ...outer, written: rule as CSSStyleRule, selectors: [":where(:scope)"] };
      add(rule as CSSStyleRule, outer.selectors.length ? outer : bare);
    } else {
      const setting = settingInside(rule, kind, outer);
      if (!setting) return;
      if (kind === "CSSStyleRule") add(rule as CSSStyleRule, setting);
      for (const inner of (rule as CSSGroupingRule).cssRules ?? []) visit(inner, setting);
    }
  }

  const layer = { places: [], inner: new Map() };
  for (const sheet of chosenSheets(tree)) {
    visitSheet(sheet, { selectors: [], conditions: [], isActive: true, containers: [], scopes: [], layer });
  }
  return found;
}
