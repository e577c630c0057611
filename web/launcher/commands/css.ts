import { attempt } from "../core/natives.ts";
import { rulesOf, sheetsOf } from "../dom/style-sheets.ts";
import { windowOf } from "../dom/tree.ts";
import { type Commands, cut, firstRows, number, record, text, within } from "./command.ts";
import { find } from "./find.ts";

const USUAL =
  "display,position,width,height,margin,padding,border,color,background-color,font-family,font-size,font-weight," +
  "line-height,opacity,visibility,overflow,z-index";

const dashed = (name: string) => (name.startsWith("--") ? name : name.replace(/[A-Z]/g, "-$&").toLowerCase());

function computed(element: Element, names: string[]) {
  const style = getComputedStyle(element);
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(dashed(name))]));
}

function matchedRules(element: Element): CSSStyleRule[] {
  const view = windowOf(element);
  const matched: CSSStyleRule[] = [];
  const mediaApplies = (media: MediaList) => view.matchMedia(media.mediaText).matches;

  function visitSheet(sheet: CSSStyleSheet | null) {
    if (sheet && !sheet.disabled && mediaApplies(sheet.media)) visit(rulesOf(sheet) ?? [], ":root");
  }
  function visit(rules: Iterable<CSSRule>, outer: string) {
    for (const rule of rules) {
      if (rule instanceof view.CSSImportRule) {
        if (mediaApplies(rule.media)) visitSheet(rule.styleSheet);
      } else if (rule instanceof view.CSSStyleRule) {
        const selector = rule.selectorText.replaceAll("&", () => `:is(${outer})`);
        if (attempt(() => element.matches(selector))) matched.push(rule);
        visit(rule.cssRules ?? [], selector);
      } else if (rule instanceof view.CSSGroupingRule) {
        if (rule instanceof view.CSSMediaRule && !mediaApplies(rule.media)) continue;
        if (rule instanceof view.CSSSupportsRule && !CSS.supports(rule.conditionText)) continue;
        visit(rule.cssRules, outer);
      }
    }
  }
  sheetsOf(element.getRootNode() as Document).forEach(visitSheet);
  return matched;
}

export const css: Commands<"CSS"> = {
  "CSS.getComputedStyle": (args, _call, host) =>
    computed(find(args, host), String(args.properties || USUAL).match(/[^\s,]+/g) ?? []),

  // Later rules come first: they tend to win, and a cut should cost the resets.
  "CSS.getMatchedRules": (args, _call, host) =>
    firstRows(args, matchedRules(find(args, host)).reverse(), (rule) => ({
      selector: rule.selectorText,
      cssText: cut(rule.style.cssText, 1000),
      source: host.mask.url(rule.parentStyleSheet?.href ?? "inline"),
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
