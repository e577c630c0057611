// The style rules of a document or a shadow root as one list, each with its layer and its conditions.

import { attempt } from "../../core/natives.ts";
import { rulesOf, sheetsOf } from "../../dom/style-sheets.ts";
import { nestedIn, splitAt } from "./selectors.ts";

export type Tree = Document | ShadowRoot;

/** What the at-rules and style rules around a rule say of it. */
interface Setting {
  /** With nesting resolved. */
  selectors: string[];
  /** The nearest style rule, whose line stands for declarations that are nested in it. */
  written?: CSSStyleRule;
  /** The at-rules as they are printed, outermost first. */
  conditions: string[];
  /** Whether its `@media` and `@supports` conditions hold. */
  isActive: boolean;
  containers: string[];
  scope?: CSSScopeRule;
  layer: Layer;
}

export interface Rule extends Setting {
  style: CSSStyleDeclaration;
  written: CSSStyleRule;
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

function selectorsOf({ selectorText }: CSSStyleRule, { selectors, scope }: Setting): string[] {
  const own = splitAt(",", selectorText);
  if (selectors.length) return own.map((each) => nestedIn(`:is(${selectors.join(", ")})`, each));
  return scope ? own.map((each) => (each.includes(":scope") ? each : nestedIn(":where(:scope)", each))) : own;
}

export function rulesIn(tree: Tree): TreeRules {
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

  function add(style: CSSStyleDeclaration, setting: Setting) {
    const { written, selectors } = setting;
    const neededClass = selectors.length === 1 ? /^[^\\]*\.([\w-]+)$/.exec(selectors[0] ?? "")?.[1] : undefined;
    if (written && style.length)
      found.rules.push({ ...setting, written, style, neededClass, order: found.rules.length });
  }

  function visitSheet(sheet: CSSStyleSheet | null, outer: Setting) {
    if (!sheet || sheet.disabled) return;
    const rules = rulesOf(sheet);
    if (!rules) found.unreadable.push(sheet.href ?? "");
    const setting = underMedia(outer, sheet.media);
    for (const rule of rules ?? []) visit(rule, setting);
  }

  /** Undefined for a rule that holds nothing which styles an element at rest, such as `@keyframes`. */
  function settingInside(rule: CSSRule, kind: string, outer: Setting): Setting | undefined {
    const { conditionText } = rule as CSSConditionRule;
    switch (kind) {
      case "CSSStyleRule":
        return { ...outer, written: rule as CSSStyleRule, selectors: selectorsOf(rule as CSSStyleRule, outer) };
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
        return under(outer, `@scope${scope.start ? ` (${scope.start})` : ""}`, { scope, selectors: [] });
      }
    }
  }

  function visit(rule: CSSRule, outer: Setting) {
    const kind = Object.prototype.toString.call(rule).slice(8, -1);
    if (kind === "CSSImportRule") {
      const { styleSheet, layerName, media } = rule as CSSImportRule;
      const setting = styleSheet?.media.mediaText ? outer : underMedia(outer, media);
      visitSheet(styleSheet, layerName === null ? setting : underLayer(setting, layerName));
    } else if (kind === "CSSLayerStatementRule") {
      for (const name of (rule as CSSLayerStatementRule).nameList) underLayer(outer, name);
    } else if (kind === "CSSNestedDeclarations") {
      add((rule as CSSStyleRule).style, outer);
    } else {
      const setting = settingInside(rule, kind, outer);
      if (!setting) return;
      if (kind === "CSSStyleRule") add((rule as CSSStyleRule).style, setting);
      for (const inner of (rule as CSSGroupingRule).cssRules ?? []) visit(inner, setting);
    }
  }

  const layer = { places: [], inner: new Map() };
  for (const sheet of sheetsOf(tree)) {
    visitSheet(sheet, { selectors: [], conditions: [], isActive: true, containers: [], layer });
  }
  return found;
}
