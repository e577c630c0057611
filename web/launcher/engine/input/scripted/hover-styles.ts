// No event makes `:hover` match. So, from a hover step until the pointer leaves, each such rule also matches a mark.

import { contains, parentOf } from "../../../dom/tree.ts";

export const HOVER_MARK = "data-aiti-hover";
const HOVER = /(?<!\\):hover(?![\w-])/g;

const rewritten = new Map<CSSStyleRule, string>();
let marked: Element[] = [];

function rewrite(holder: CSSStyleSheet | CSSGroupingRule): void {
  let rules: CSSRuleList;
  try {
    rules = holder.cssRules;
  } catch {
    // A style sheet from another origin cannot be read.
    return;
  }
  for (const rule of rules ?? []) {
    const { selectorText } = rule as CSSStyleRule;
    if (selectorText?.includes(":hover") && !rewritten.has(rule as CSSStyleRule)) {
      rewritten.set(rule as CSSStyleRule, selectorText);
      // In place and with the same specificity, so that the cascade is unchanged.
      (rule as CSSStyleRule).selectorText = selectorText.replace(HOVER, `:is(:hover,[${HOVER_MARK}])`);
    }
    rewrite((rule as CSSImportRule).styleSheet ?? (rule as CSSGroupingRule));
  }
}

function mark(chain: Element[]): void {
  for (const element of marked) if (!chain.includes(element)) element.removeAttribute(HOVER_MARK);
  for (const element of chain) element.toggleAttribute(HOVER_MARK, true);
  marked = chain;
}

function endHover(): void {
  mark([]);
  for (const [rule, selector] of rewritten) rule.selectorText = selector;
  rewritten.clear();
  removeEventListener("pointermove", yieldToHuman, true);
}

function yieldToHuman(event: Event): void {
  if (event.isTrusted) endHover();
}

export function beginHover(hit: Element): void {
  const chain = [];
  for (let element: Element | null = hit; element; element = parentOf(element)) {
    // An editor takes a foreign attribute in its content for an edit.
    if (!element.parentElement?.isContentEditable) chain.push(element);
  }
  for (const root of new Set(chain.map((element) => element.getRootNode() as Document))) {
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) rewrite(sheet);
  }
  mark(chain);
  addEventListener("pointermove", yieldToHuman, true);
}

/** What the pointer is still inside stays hovered. */
export function followPointer(hit: Element): void {
  if (!marked.length) return;
  const kept = marked.filter((element) => contains(element, hit));
  if (kept.some((element) => element !== document.body && element !== document.documentElement)) mark(kept);
  else endHover();
}
