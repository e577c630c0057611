// What the page's Content-Security-Policy blocks. The browser writes that to its console, past the page's `console`.

import { blocksBridge } from "./connection.ts";
import { alwaysIn } from "./listeners.ts";
import { log } from "./log-rows.ts";
import { describeViolation } from "./violations.ts";

/** The parts that evaluate, fetch or draw for aiti. The app's own code is called from the core and the engine too. */
const OWN_PART = /\/aiti-(commands|picker|redraw|sources|window)\.js/;

export function watchPolicy(view: Window): void {
  alwaysIn(view, "securitypolicyviolation", (violation: SecurityPolicyViolationEvent) => {
    const { isTrusted, disposition, sourceFile, lineNumber, columnNumber } = violation;
    if (!isTrusted || OWN_PART.test(sourceFile) || blocksBridge(violation)) return;
    if ((violation.target as Element).localName === "aiti-ui") return;
    const text = describeViolation(violation);
    const isInApp = sourceFile && !sourceFile.includes("/aiti-");
    const stack = isInApp ? `    at ${sourceFile}:${lineNumber}:${columnNumber}` : undefined;
    if (disposition === "enforce") log("error", text, "policy", stack);
    else log("warn", text);
  });
}
