// `page_inspect`: an element's source, why it does not show, the state behind it and the rules that style it.

import type { Inspection, InspectRequest } from "../../protocol/index.ts";
import type { OpsOf } from "../core/parts.ts";
import { assertCoreMatches } from "../core/revision.ts";
import { boundsOf } from "../dom/clipping.ts";
import { isVisible, rectOf } from "../dom/tree.ts";
import { describe, tagOf } from "../engine/describe.ts";
import type { Host, Operations } from "../host.ts";
import { fit, sizeOf } from "./budget.ts";
import { isScrolledAway, whyClipped } from "./clipped.ts";
import { whyCovered, whyUnclickable } from "./covered.ts";
import { Cascade } from "./css/cascade.ts";
import { copyForeignSheets } from "./css/foreign-sheets.ts";
import { treeOf } from "./css/matching.ts";
import { Places } from "./css/places.ts";
import { CssReport } from "./css/report.ts";
import { whyHidden } from "./hidden.ts";
import { lineage, type Scene } from "./scene.ts";
import { ownersOf, StateReport } from "./state/report.ts";
import { findTarget } from "./target.ts";

/** For the bridge's heading. */
const HEADING_TOKENS = 20;
/** For the words around the files of the source line, or for a template's place, which the bridge finds. */
const SOURCE_TOKENS = 25;
/** Of the room after the findings, the rules keep this much if state wants it all. */
const CSS_SHARE = 0.4;
const NO_COMPONENTS = "components: none found. aiti reads React, Vue 3, and Svelte's development build.";

function boxLine(element: Element): string {
  const { x, y, width, height } = rectOf(element, boundsOf(element));
  const [left, top, wide, high] = [x, y, width, height].map((size) => Math.round(size * 10) / 10);
  const box = width || height || isVisible(element) ? `${wide}×${high} at ${left},${top}` : "none";
  return `box: ${box}; viewport ${innerWidth}×${innerHeight}`;
}

async function findings(scene: Scene, at: string | undefined, host: Host): Promise<string[]> {
  const { element } = scene;
  const hidden = (await whyHidden(scene)).map((cause) => `hidden: ${cause}`);
  const { width, height } = boundsOf(element);
  if (!isVisible(element) || !width || !height)
    return hidden.length ? hidden : ["not hidden; it has no area of its own"];
  const unclickable = await whyUnclickable(scene);
  const found = [
    ...hidden,
    ...(await whyClipped(scene)).map((cause) => `clipped: ${cause}`),
    // The pointer cannot tell what lies over an element that it passes through.
    ...(unclickable
      ? [`unclickable: ${unclickable}`]
      : (await whyCovered(scene, at, host)).map((cause) => `covered: ${cause}`)),
    ...(element.matches(":disabled") ? ["unclickable: it is disabled"] : []),
    ...(isScrolledAway(element)
      ? ["out of view: scrolling brings it in. Whether anything covers it there is unknown"]
      : []),
  ];
  return found.length ? found : ["visible: not hidden or clipped, and the pointer reaches it"];
}

async function inspect({ target, path, maxTokens, withState }: InspectRequest, host: Host): Promise<Inspection> {
  const [element, sources] = await Promise.all([
    findTarget(target, host),
    host.load<typeof import("../sources/index.ts")>("sources"),
  ]);
  const modules = new sources.Modules(host, element.ownerDocument);
  const copies = await copyForeignSheets([...new Set(lineage(element).map(treeOf))], host);
  const css = new CssReport(new Cascade(copies), new Places(host, element.ownerDocument, modules, copies));
  const described = describe(element, host);
  const title = described.includes(`<${tagOf(element)}>`) ? described : `${described} <${tagOf(element)}>`;
  const room = maxTokens - HEADING_TOKENS - sizeOf([title]);
  const indented = (rules: string[]) => rules.map((rule) => `  ${rule}`);

  if (path === "css" || path?.startsWith("css.")) {
    const rules = await (path === "css" ? css.all(element) : css.contest(element, path.slice("css.".length)));
    return { title, details: fit(indented(rules), room, "Raise maxTokens, or name a property, as in css.width.") };
  }
  const owners = ownersOf(element);
  const state = owners && new StateReport(owners, host);
  const stateLines = (share: number, author?: string) =>
    !state ? [NO_COMPONENTS] : withState ? state.all(share, author) : state.withheld();
  if (path) {
    const lines = state && withState && path !== "state" ? state.at(path, room) : stateLines(room);
    return { title, details: fit(lines, room, "Raise maxTokens.") };
  }

  const name = (other: Element) => (other === element ? "it" : `<${tagOf(other)}> [ref=${host.refOf(other)}]`);
  const box = boxLine(element);
  const [origin, found, rules] = await Promise.all([
    sources.locate(host, element, modules).catch(() => null),
    findings({ element, css, name }, target.at, host),
    css.all(element).then(indented),
  ]);
  const named = [origin?.file, origin?.component, origin?.usedAt?.file].filter((each) => each != null);
  const forDetails = room - SOURCE_TOKENS - sizeOf(named);
  const head = [box, ...found];
  const left = forDetails - sizeOf(head);
  const components = stateLines(left - Math.min(sizeOf(rules), left * CSS_SHARE), origin?.component ?? undefined);
  const styles = rules.length ? ["css:", ...rules] : ["css: no rule of the page applies"];
  const advice = 'path "css" or "state" gives more; so does maxTokens.';
  const details = fit([...head, ...components, ...styles], forDetails, advice);
  return { title, source: origin, usedAt: origin?.usedAt, details };
}

export const operations: Operations<OpsOf<"inspect">> = {
  inspect(args, _call, host) {
    assertCoreMatches();
    return inspect(args, host);
  },
};
