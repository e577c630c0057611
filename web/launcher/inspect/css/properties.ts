// What the cascade must know of properties: their longhands, their physical names, and which are inherited.

import { splitAt } from "./selectors.ts";

export interface Written {
  name: string;
  value: string;
  important: boolean;
}

type Flow = Pick<CSSStyleDeclaration, "writingMode" | "direction">;

export const DECIDES_BOX =
  /^(all|display|position|float|clear|top|right|bottom|left|z-index|order|visibility|opacity|box-sizing|aspect-ratio|translate|scale|rotate|transform|zoom|contain|content-visibility|vertical-align|(min-|max-)?(width|height)|border-\w+-width|(row|column)-gap)$|^(margin|padding|overflow|flex|grid|align|justify|clip)\b/;

export const LAYS_OUT_CHILDREN =
  /^(display|(row|column)-gap|flex-(direction|wrap)|(align|justify)-(items|content))$|^grid-(template|auto)/;

/** The inherited properties that a report shows unasked. */
export const USUALLY_INHERITED =
  "visibility pointer-events color font-size font-weight font-family line-height text-align text-wrap-mode direction".split(
    " ",
  );

const INHERITED_FAMILIES =
  /^(--|font-|list-style|white-space|word-|stroke|fill|marker|hyphen|caret-|ruby-|text-(align|anchor|emphasis|indent|orientation|rendering|shadow|size-adjust|transform|underline|wrap)|-webkit-(font-smoothing|text-(fill|stroke|security)|tap-highlight|border-\w+-spacing))/;

const OTHER_INHERITED = (
  "accent-color border-collapse border-spacing caption-side clip-rule color-scheme cursor empty-cells image-rendering " +
  "interpolate-size letter-spacing line-break orphans overflow-wrap paint-order quotes scrollbar-color " +
  "shape-rendering tab-size widows writing-mode"
).split(" ");

/** The inherited properties that every browser's own sheet sets on these elements. */
const SET_BY_BROWSER: [string, RegExp][] = [
  [
    "button,input,select,textarea",
    /^(font-|color$|cursor|line-height|(letter|word)-spacing|text-(align|indent|shadow|transform)$)/,
  ],
  [":any-link", /^(color|cursor)$/],
  ["dialog,[popover],mark,hr", /^color$/],
  ["h1,h2,h3,h4,h5,h6", /^font-(size|weight)$/],
  ["b,strong,th", /^font-weight$/],
  ["code,kbd,pre,samp", /^font-family$/],
  ["em,i,cite,address", /^font-style$/],
  ["ul,ol,menu", /^list-style-type$/],
];

/** Whether the element takes its parent's value where no rule of the page gives it one. */
export const inheritsUnasked = (element: Element, property: string) =>
  isInherited(property) && !SET_BY_BROWSER.some(([tags, set]) => set.test(property) && element.matches(tags));

export const isInherited = (property: string) =>
  USUALLY_INHERITED.includes(property) || OTHER_INHERITED.includes(property) || INHERITED_FAMILIES.test(property);

export const dashed = (name: string) => (name.startsWith("--") ? name : name.replace(/[A-Z]/g, "-$&").toLowerCase());

const scratch = () => document.createElementNS("http://www.w3.org/1999/xhtml", "div").style;

/** Declarations as the browser prints them, so that two spellings of the same ones are equal. */
export function normalised(declarations: string): string {
  const style = scratch();
  style.cssText = declarations;
  return style.cssText;
}

const longhands = new Map<string, string[]>();

/** Empty for a name that the browser does not know. */
export function longhandsOf(name: string): string[] {
  if (name === "all" || name.startsWith("--")) return [name];
  if (!longhands.has(name)) {
    const style = scratch();
    style.setProperty(name, "inherit");
    longhands.set(name, [...style]);
  }
  return longhands.get(name) as string[];
}

/** The declarations of a block, with shorthands where the browser has kept them. */
export function writtenIn(style: CSSStyleDeclaration): Written[] {
  return splitAt(";", style.cssText).map((declaration) => {
    const [, name = "", value = "", important] = /^([^:]*):\s*(.*?)\s*(!important)?$/s.exec(declaration) ?? [];
    return { name, value, important: !!important };
  });
}

/** `margin-inline-start` and `margin-left` compete for one value, which goes by the physical name. */
export function physicalName(property: string, { writingMode, direction }: Flow): string {
  if (property.startsWith("--") || !/\b(inline|block)\b|-(start|end)-radius/.test(property)) return property;
  const isVertical = !writingMode.startsWith("horizontal");
  const inline = isVertical ? ["top", "bottom"] : ["left", "right"];
  if ((direction === "rtl") !== (writingMode === "sideways-lr")) inline.reverse();
  const block = !isVertical ? ["top", "bottom"] : writingMode.endsWith("rl") ? ["right", "left"] : ["left", "right"];
  const sideOf = (axis: string, edge: string) => (axis === "inline" ? inline : block)[edge === "start" ? 0 : 1] ?? "";
  const isAcross = (axis: string) => (axis === "inline") !== isVertical;
  return property
    .replace(/(start|end)-(start|end)(?=-radius)/, (_, blockEdge, inlineEdge) => {
      const sides = [sideOf("block", blockEdge), sideOf("inline", inlineEdge)];
      return (isVertical ? sides.reverse() : sides).join("-");
    })
    .replace(/(inline|block)-size/, (_, axis) => (isAcross(axis) ? "width" : "height"))
    .replace(/(?<=^(?:overflow|overscroll-behavior)-)(inline|block)$/, (axis) => (isAcross(axis) ? "x" : "y"))
    .replace(/(?:^inset-)?(inline|block)-(start|end)/, (_, axis, edge) => sideOf(axis, edge));
}
