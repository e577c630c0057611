// Compares aiti's cascade with the browser's own answers, for every element of a page.

import { bundle } from "../support/chromium.js";

/** Runs in the page. A declaration that truly decides a value leaves it as it is when it is forced on the element. */
function readCascades() {
  const elements = aiti.queryAll("*").filter((element) => element.style && !element.closest("head, aiti-ui"));
  const cascade = new aiti.Cascade();
  for (const element of elements) cascade.declarations(element);
  window.compared = elements;
  return elements.map((element) => {
    const wrong = [];
    const declarations = cascade.declarations(element).filter(aiti.isActive);
    const attribute = element.getAttribute("style");
    for (const each of element.getAnimations().length ? [] : declarations) {
      const won = each.properties.filter((name) => name !== "all" && cascade.winner(element, name) === each);
      if (!won.length || !each.value || each.value === "revert-layer") continue;
      const values = () => won.map((name) => element.computedStyleMap().get(name)).join();
      const before = values();
      element.style.setProperty(each.name, each.value, "important");
      // A shorthand's other longhands go back to their own winners, since one may depend on another.
      for (const name of each.properties.filter((property) => !won.includes(property))) {
        if (!each.value.includes("var(")) element.style.removeProperty(name);
      }
      element.style.setProperty("transition", won[0].startsWith("transition") ? "" : "none", "important");
      if (!won[0].startsWith("transition") && values() !== before)
        wrong.push(`${each.name}: ${each.value} gives ${values()}, not ${before}`);
      element.setAttribute("style", attribute ?? "");
      if (attribute === null) element.removeAttribute("style");
    }
    const rules = new Set(declarations.filter((each) => each.match && !each.important).map(({ match }) => match.rule));
    const name = element.cloneNode().outerHTML.slice(0, 120);
    return { name, wrong, rules: [...rules].reverse().map(({ written }) => written.selectorText ?? ":(:scope)") };
  });
}

/** The selectors of the page's rules that DevTools lists for an element, weakest first. */
async function devToolsRules(session, index) {
  const { result } = await session.send("Runtime.evaluate", { expression: `compared[${index}]` });
  const { nodeId } = await session.send("DOM.requestNode", { objectId: result.objectId });
  const { matchedCSSRules } = await session.send("CSS.getMatchedStylesForNode", { nodeId });
  const counts = ({ important, parsedOk, disabled, range }) => !important && parsedOk !== false && !disabled && !range;
  return matchedCSSRules
    .map(({ rule }) => rule)
    .filter(
      ({ origin, style, startingStyles }) =>
        origin === "regular" && !startingStyles?.length && style.cssProperties.some(counts),
    )
    .map(({ selectorList, nestingSelectors }) => selectorList.text || nestingSelectors?.[0]);
}

/** How many elements and rules were compared, and each difference. */
export async function compareWithBrowser(page) {
  const contents = `export * from "./web/launcher/inspect/css/cascade.ts"; export * from "./web/launcher/dom/tree.ts";`;
  await page.evaluate(`${await bundle({ contents }, { globalName: "aiti" })}; window.aiti = aiti; 0`);
  const cascades = await page.evaluate(readCascades);
  const session = await page.context().newCDPSession(page);
  for (const method of ["DOM.enable", "CSS.enable", "DOM.getDocument"]) await session.send(method);
  const differences = [];
  for (const [index, { name, wrong, rules }] of cascades.entries()) {
    const expected = await devToolsRules(session, index);
    const plain = (selectors) => selectors.join(" | ").replace(/[\s"]+/g, "");
    if (plain(expected) !== plain(rules)) differences.push({ name, rules, expected });
    if (wrong.length) differences.push({ name, wrong });
  }
  return { elements: cascades.length, rules: cascades.flatMap(({ rules }) => rules).length, differences };
}
