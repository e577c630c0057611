// What the page's Content-Security-Policy blocks. The browser writes that to its console, past the page's `console`.

import { listen } from "./listeners.ts";
import { policyObstacle } from "./obstacles.ts";
import type { Tab } from "./tab.ts";
import { describeViolation } from "./violations.ts";

/** The parts that evaluate, fetch or draw for aiti. The app's own code is called from the core and the engine too. */
const OWN_PART = /\/aiti-(commands|picker|redraw|sources|window)\.js/;

export function watchPolicy({ host, recorder }: Tab): void {
  listen("securitypolicyviolation", (violation: SecurityPolicyViolationEvent) => {
    const { disposition, sourceFile, lineNumber, columnNumber } = violation;
    if (OWN_PART.test(sourceFile) || policyObstacle(violation, host.bridge)) return;
    const text = describeViolation(violation);
    const isInApp = sourceFile && !sourceFile.includes("/aiti-");
    const stack = isInApp ? `    at ${sourceFile}:${lineNumber}:${columnNumber}` : undefined;
    if (disposition === "enforce") recorder.log("error", text, "policy", stack);
    else recorder.log("warn", text);
  });
}
