// The words of a report, as few as tell the truth. No other code may read them.

import type { RequestRow } from "../../protocol/index.ts";
import { squeeze } from "../dom/aria.ts";
import { clip, count, quote } from "../dom/text.ts";
import { copyCall } from "../dom/way-out.ts";
import type { Host } from "../host.ts";
import { describe, surroundings } from "./describe.ts";
import { printNote } from "./notes.ts";
import type { ChangedLine, OutlineDiff } from "./outline/diff.ts";
import { costOf, indent, isSameState, type Line, print, printState } from "./outline/line.ts";
import type { Failure, Finding, PageAddress, Report } from "./report.ts";

const LISTED = { requests: 6, errors: 4, texts: 4, mutations: 4, background: 3, pending: 3 };
/** In tokens. */
const DIFF_BUDGET = { changed: 250, added: 450, removed: 120 };
const IF_JUST_LOADED =
  " The page had only just loaded, so the app may not have attached its handlers yet; if so, repeat the step.";

export const shortUrl = (url: string) =>
  clip(url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url, 160);

export const printAddress = ({ title, url, status }: PageAddress) =>
  `${quote(title)} ${clip(url, 300)}${status === undefined ? "" : ` (HTTP ${status})`}`;

const hasFailed = ({ status }: RequestRow) => Number(status === 0 || (status ?? 0) >= 400);

/** Keeps of a long list what a report shows. Failed requests come first, so that no cap hides them. */
export function abridge(finding: Finding): Finding {
  if ("omitted" in finding) return finding;
  if (finding.kind === "requests") {
    const rows = finding.rows.toSorted((a, b) => hasFailed(b) - hasFailed(a)).slice(0, LISTED.requests);
    return { ...finding, rows, omitted: finding.rows.length - rows.length };
  }
  if (finding.kind !== "consoleErrors") return finding;
  const texts = finding.texts.slice(0, LISTED.errors).map((text) => clip(squeeze(text), 400));
  return { ...finding, texts, omitted: finding.texts.length - texts.length };
}

const more = (omitted: number | undefined, tool: string) => (omitted ? [`… ${omitted} more in ${tool}`] : []);

const printRequest = ({ kind, method, url, status, error }: RequestRow) =>
  `request: ${method || kind} ${shortUrl(url)} → ${status === null ? "pending" : status || `failed (${error})`}`;

function capped<Item extends { line: Line }>(
  items: Item[],
  budget: number,
  verb: string,
  show: (item: Item) => string,
) {
  const printed = [];
  let left = budget;
  for (const item of items) {
    left -= costOf(item.line);
    if (left < 0 && printed.length)
      return [...printed, `… ${count(items.length - printed.length, "more line")} ${verb}`];
    printed.push(show(item));
  }
  return printed;
}

function printChange({ line, old, movedAfter }: ChangedLine, host: Host): string {
  const lost = old.states.filter((state) => !line.states.some((kept) => isSameState(state, kept))).map(printState);
  if (old.name !== line.name) lost.unshift(quote(old.name, 40));
  if (old.text !== line.text && old.text) lost.push(quote(old.text, 40));
  let printed = `~ ${print(line, host)}${line.name || line.text ? "" : surroundings(line.element)}`;
  if (lost.length) printed += ` (was ${lost.join(" ")})`;
  if (movedAfter) printed += ` (moved after ${quote(movedAfter.name || movedAfter.text || movedAfter.role, 40)})`;
  return movedAfter === null ? `${printed} (moved to the start)` : printed;
}

const printDiff = ({ changed, removed, added, replaced }: OutlineDiff, host: Host) => [
  ...capped(changed, DIFF_BUDGET.changed, "changed", (change) => printChange(change, host)),
  ...capped(removed, DIFF_BUDGET.removed, "went", ({ line, depth }) => `- ${indent(depth)}${clip(print(line), 100)}`),
  ...capped(added, DIFF_BUDGET.added, "appeared; page_snapshot shows them", ({ line, depth }) => {
    return `+ ${indent(depth)}${print(line, host)}`;
  }),
  ...(replaced ? [`Rendered anew, with new refs: ${count(replaced, "element")}.`] : []),
];

function printFinding(finding: Finding, host: Host): string | string[] {
  const ifJustLoaded = "justLoaded" in finding && finding.justLoaded ? IF_JUST_LOADED : "";
  switch (finding.kind) {
    case "navigated":
      return `navigated: ${printAddress(finding.page)}`;
    case "requests":
      return [...finding.rows.map(printRequest), ...more(finding.omitted, "page_network")];
    case "consoleErrors":
      return [...finding.texts.map((text) => `console error: ${text}`), ...more(finding.omitted, "page_logs")];
    case "url":
      return `url: ${shortUrl(finding.url)}`;
    case "title":
      return `title: ${JSON.stringify(finding.title)}`;
    case "outline":
      return printDiff(finding.diff, host);
    case "inFrame":
      return [`in ${finding.frame}:`, ...finding.lines.map((line) => `  ${line}`)];
    case "transientTexts": {
      const texts = finding.texts.slice(-LISTED.texts).map((text) => quote(text));
      return `came and went: ${texts.join(", ")}`;
    }
    case "focus":
      return `focus: ${describe(finding.element, host)}`;
    case "traces": {
      const { mutations, sideEffects } = finding;
      const dom = mutations.length && `the DOM changed: ${mutations.slice(0, LISTED.mutations).join(", ")}`;
      const page = sideEffects.length && `the page ${clip(sideEffects.join(", "), 400)}`;
      return `The outline is unchanged, but ${[dom, page].filter(Boolean).join("; ")}.`;
    }
    case "noEffect": {
      if (finding.blindSpot === "canvas") return "no effect seen outside the canvas; a screenshot shows its pixels";
      if (finding.blindSpot === "hiddenTab")
        return `no effect seen (the tab is hidden, so what reacts to layout has not run).${ifJustLoaded}`;
      if (host.browser) return `no effect seen.${ifJustLoaded}`;
      const call = copyCall();
      return `no effect seen.${ifJustLoaded} If the app takes only trusted input, ${call ? `use ${call}` : "ask the human"}.`;
    }
    case "unansweredClick": {
      const { step, target, effect } = finding;
      const doubt = `the app did not react at once to the click on ${target}, so what followed may have another cause`;
      return `step ${step}: ${effect === "none" ? `no effect seen from the click on ${target}` : doubt}.${ifJustLoaded}`;
    }
    case "background": {
      const elements = finding.elements.slice(0, LISTED.background).join(", ");
      return `Changing also without input: ${elements}. Whether that began before the steps is unknown.`;
    }
    case "stalled": {
      const remedy = finding.canRunFrame ? "A wait step runs it." : "Ask the human to show the tab.";
      return `Stalled because the tab is hidden: the app waits for an animation frame. ${remedy}`;
    }
    case "pendingWork":
      return `Stopped waiting; still pending: ${finding.labels.slice(0, LISTED.pending).join(", ")}. A wait step sees it out.`;
    case "neverQuiet":
      return "Stopped waiting: the page never went quiet.";
    default:
      return printNote(finding);
  }
}

export const printFindings = (findings: Finding[], host: Host) =>
  findings.flatMap((each) => printFinding(abridge(each), host));

function printFailure({ step, action, message, nearest }: Failure, steps: number): string {
  const rest = step < steps ? "\nThe steps after it did not run." : "";
  return `Step ${step} of ${steps} (${action}) failed: ${message}${nearest ? `\nNearest match: ${nearest}` : ""}${rest}`;
}

export function printReport({ steps, failure, caveats, findings }: Report, host: Host): string {
  const outcome = failure ? printFailure(failure, steps) : `${count(steps, "step")} done`;
  return [outcome, ...printFindings([...caveats, ...findings], host)].join("\n").toWellFormed();
}

/** What the agent gets if the next document never answers. */
export const printProgress = (begun: number, steps: number, seen: Finding[], host: Host) =>
  [`${begun} of ${count(steps, "step")} ran, then the page began to navigate.`, ...printFindings(seen, host)].join(
    "\n",
  );
