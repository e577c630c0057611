// What the cascade must know of properties: their longhands, their physical names, and which are inherited.

import { splitAt } from "./selectors.ts";

export interface Written {
  name: string;
  value: string;
  important: boolean;
}

export const DECIDES_BOX =
  /^(all|display|position|float|clear|top|right|bottom|left|z-index|order|visibility|opacity|box-sizing|aspect-ratio|translate|scale|rotate|transform|zoom|contain|content-visibility|vertical-align|(min-|max-)?(width|height)|border-\w+-width|(row|column)-gap)$|^(margin|padding|overflow|flex|grid|align|justify|clip)\b/;

export const LAYS_OUT_CHILDREN =
  /^(display|(row|column)-gap|flex-(direction|wrap)|(align|justify)-(items|content))$|^grid-(template|auto)/;

/** The inherited properties that a report shows unasked. */
export const USUALLY_INHERITED =
  "visibility pointer-events color font-size font-weight font-family line-height text-align text-wrap-mode direction".split(
    " ",
  );

const OTHER_INHERITED =
  /^(--|font-|list-style|white-space|word-|stroke|text-(indent|shadow|transform|wrap)|(letter|border)-spacing$|(cursor|fill|hyphens|overflow-wrap|writing-mode|border-collapse|caret-color|accent-color|color-scheme|tab-size)$)/;

export const isInherited = (property: string) => USUALLY_INHERITED.includes(property) || OTHER_INHERITED.test(property);

const scratch = () => document.createElementNS("http://www.w3.org/1999/xhtml", "div").style;

/** Declarations as the browser prints them, so that two spellings of the same ones are equal. */
export function normalised(declarations: string): string {
  const style = scratch();
  style.cssText = declarations;
  return style.cssText;
}

/** Empty for a name that the browser does not know. */
export function longhandsOf(name: string): string[] {
  if (name === "all" || name.startsWith("--")) return [name];
  const style = scratch();
  style.setProperty(name, "inherit");
  return [...style];
}

/** The declarations of a block, with shorthands where the browser has kept them. */
export function writtenIn(style: CSSStyleDeclaration): Written[] {
  return splitAt(";", style.cssText).map((declaration) => {
    const [, name = "", value = "", important] = /^([^:]*):\s*(.*?)\s*(!important)?$/s.exec(declaration) ?? [];
    return { name, value, important: !!important };
  });
}

/** `margin-inline-start` and `margin-left` compete for one value, which goes by the physical name. */
export function physicalName(property: string, { writingMode, direction }: CSSStyleDeclaration): string {
  if (property.startsWith("--") || !/\b(inline|block)\b/.test(property)) return property;
  const isVertical = !writingMode.startsWith("horizontal");
  const inline = isVertical ? ["top", "bottom"] : ["left", "right"];
  if (direction === "rtl") inline.reverse();
  const block = !isVertical ? ["top", "bottom"] : writingMode.endsWith("rl") ? ["right", "left"] : ["left", "right"];
  const sideOf = (axis: string, edge: string) => (axis === "inline" ? inline : block)[edge === "start" ? 0 : 1] ?? "";
  return property
    .replace(/(inline|block)-size/, (_, axis) => ((axis === "inline") !== isVertical ? "width" : "height"))
    .replace(/(?:^inset-)?(inline|block)-(start|end)/, (_, axis, edge) => sideOf(axis, edge));
}
