import { rulesOf, sheetsOf } from "../dom/style-sheets.ts";
import { Cascade } from "../inspect/css/cascade.ts";
import { dashed } from "../inspect/css/properties.ts";
import { type Commands, cut, firstRows, number, record, text, within } from "./command.ts";
import { find } from "./find.ts";

const USUAL =
  "display,position,width,height,margin,padding,border,color,background-color,font-family,font-size,font-weight," +
  "line-height,opacity,visibility,overflow,z-index";

function computed(element: Element, names: string[]) {
  const style = getComputedStyle(element);
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(dashed(name))]));
}

const matchedRules = (element: Element) => new Cascade().matches(element).filter(({ isActive }) => isActive);

export const css: Commands<"CSS"> = {
  "CSS.getComputedStyle": (args, _call, host) =>
    computed(find(args, host), String(args.properties || USUAL).match(/[^\s,]+/g) ?? []),

  // Later rules come first: they tend to win, and a cut should cost the resets.
  "CSS.getMatchedRules": (args, _call, host) =>
    firstRows(args, matchedRules(find(args, host)).reverse(), ({ rule, selector }) => ({
      selector: rule.written.selectorText ?? selector,
      cssText: cut(rule.style.cssText, 1000),
      source: host.mask.url(rule.written.parentStyleSheet?.href ?? "inline"),
    })),

  "CSS.setStyle"(args, _call, host) {
    const element = find(args, host) as HTMLElement;
    const styles = record(args, "styles");
    const changes = Object.keys(styles).map((name) => {
      const given = styles[name] === null ? "" : text(styles, name);
      const value = given.replace(/\s*!important\s*$/, "");
      if (value && !CSS.supports(dashed(name), value)) {
        throw new Error(`The browser does not accept "${dashed(name)}: ${value}", so no style was changed.`);
      }
      return [dashed(name), value, value === given ? "" : "important"] as const;
    });
    for (const change of changes) element.style.setProperty(...change);
    return computed(element, Object.keys(styles));
  },

  "CSS.listStyleSheets": (_args, _call, host) =>
    sheetsOf(document).map((sheet, index) => ({
      index,
      href: sheet.href && host.mask.url(sheet.href),
      rules: rulesOf(sheet)?.length ?? null,
    })),

  "CSS.getStyleSheetText"(args) {
    const index = number(args, "index");
    const sheet = sheetsOf(document)[index];
    if (!sheet) throw new Error(`There is no style sheet ${index}. CSS.listStyleSheets lists them.`);
    const rules = rulesOf(sheet);
    if (!rules)
      throw new Error(`Style sheet ${index} is of another origin, so the browser keeps its text from the page.`);
    return within(args, 8000, rules.map((rule) => rule.cssText).join("\n"));
  },
};
