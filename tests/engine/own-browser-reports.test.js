// The engine's cases of snapshots, waits and reports in aiti's browser, where the input is real.

import { describe } from "vitest";
import { reportCases } from "./report-cases.js";
import { snapshotCases } from "./snapshot-cases.js";
import { inOwnBrowser } from "./tabs.js";
import { targetCases } from "./target-cases.js";
import { truthCases } from "./truth-cases.js";
import { waitCases } from "./wait-cases.js";

const { open, visit, stage } = inOwnBrowser();

describe("snapshots", () => snapshotCases(open));
describe("targets", () => targetCases(open, stage));
describe("truth", () => truthCases(open, stage));
describe("waits", () => waitCases(open, visit, stage));
describe("reports", () => reportCases(open, stage));
