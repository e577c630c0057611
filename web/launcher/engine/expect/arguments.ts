// Which arguments of an `expect` step go together.

import type { Step } from "../../../protocol/index.ts";
import { hasTarget } from "../locate.ts";
import { parseRequest } from "./patterns.ts";

const OF_ELEMENT = ["contains", "state", "count"] as const;
const OF_PAGE = ["url", "request", "errors"] as const;
export const EXPECT_OPTIONS = [...OF_ELEMENT, ...OF_PAGE] as const;

export const expectsNoElement = (step: Step) => !!step.gone || step.count === 0;

export function checkExpect(step: Step): void {
  const ofElement = (["value", ...OF_ELEMENT] as const).filter((name) => step[name] != null);
  const ofPage = OF_PAGE.filter((name) => step[name] != null);
  if (hasTarget(step)) {
    if (ofPage.length) throw new Error(`\`${ofPage[0]}\` takes no target. Give it an expect step of its own.`);
    const beside = ofElement.find((name) => name !== "count" || step.count);
    if (expectsNoElement(step) && beside) throw new Error(`What is gone has no \`${beside}\`. Leave one of them out.`);
    if (step.count && step.nth) throw new Error("`count` is of all the matches, so it takes no `nth`.");
    return;
  }
  // An empty value asks for nothing here.
  const needsTarget = step.gone ? "gone" : ofElement.find((name) => step[name] !== "");
  if (needsTarget) throw new Error(`\`${needsTarget}\` needs a target: a ref, selector, text or role.`);
  if (!ofPage.length) throw new Error("Give it a target, `url`, `request` or `errors: 0`.");
  if (step.errors) throw new Error("`errors` can only be 0.");
  if (step.request != null) parseRequest(step.request);
  if (step.url != null && !/^(\/|https?:\/\/)/.test(step.url))
    throw new Error('`url` is a path such as "/orders/*", or a whole address.');
}

/** With no step before it, `errors: 0` would hold whatever an earlier call had caused. */
export function assertSomethingToCount(steps: Step[]): void {
  const first = steps.findIndex((step) => step.do === "expect" && step.errors != null);
  if (first < 0 || steps.slice(0, first).some((step) => step.do !== "expect")) return;
  throw new Error(
    `Step ${first + 1} (expect) is not valid, so nothing ran. \`errors\` counts from the start of its call. ` +
      "Put the steps before it in the same call; to judge the page's load, a navigate step with the value reload.",
  );
}
