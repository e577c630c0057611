// Questions and replies in words.

import type { AskedAction, Capability, Question, Reply } from "../../protocol/index.ts";
import { t } from "../i18n.ts";

export function capabilityName(capability: Capability): string {
  return { connect: t("Connect"), control: t("Control"), screenshot: t("Screenshots"), storage: t("Clear storage") }[
    capability
  ];
}

/** aiti's own words for what a grant gives, since an agent's prompt could say anything. */
function grantQuestion(capability: Capability, origin: string): string {
  return {
    connect: t("Let {origin} connect? Agents can then read its pages.", { origin }),
    control: t("Let agents control {origin}? They can then click, type and run scripts there, as you.", { origin }),
    screenshot: t("Let agents take screenshots of {origin}?", { origin }),
    storage: t("Let the agent clear the storage of {origin}?", { origin }),
  }[capability];
}

function gestureQuestion(cmd: string): string | undefined {
  return {
    "Browser.paste": t("Let the agent read your clipboard?"),
    "Browser.download": t("Download the agent's file?"),
    "Browser.share": t("Open the sharing dialog?"),
    "Browser.pickFile": t("Choose a file for the agent to read?"),
    "Browser.fullscreen": t("Show the page in full screen?"),
    "Browser.play": t("Play the page's audio or video?"),
  }[cmd];
}

function permissionQuestion(action: AskedAction): string {
  return {
    run: t("Let the agent run this command?"),
    read: t("Let the agent read this?"),
    edit: t("Let the agent change these files?"),
    delete: t("Let the agent delete these files?"),
    move: t("Let the agent move these files?"),
    fetch: t("Let the agent fetch this?"),
    other: t("Let the agent do this?"),
  }[action];
}

/** For a card that is folded into one line. */
export function lineOf(question: Question): string {
  return (question.card.kind === "permission" ? question.prompt : promptOf(question)).slice(0, 200);
}

export function promptOf({ card, prompt, origin }: Question): string {
  if (card.kind === "grant") return grantQuestion(card.capability, origin ?? "");
  if (card.kind === "permission") return permissionQuestion(card.call.action);
  if (card.kind === "gesture") return gestureQuestion(card.cmd) ?? prompt;
  if (prompt) return card.kind === "screenshot" ? t("Screenshot: {prompt}", { prompt }) : prompt;
  if (card.kind === "presence") return t("Are you there?");
  return card.kind === "screenshot" ? t("The agent asks for a screenshot.") : "";
}

/** The fields that the answers of all cards can have. */
interface Answer {
  approved?: boolean | null;
  present?: boolean;
  labels?: string[];
  label?: string;
  text?: string;
  /** The human's own words, or `true` where `label` holds them. */
  custom?: string | true;
  selector?: string;
  comment?: string;
}

export function replyInWords(reply: Reply): string {
  if (reply.status === "timeout") return t("No answer in time");
  if (reply.status === "cancelled") return t("Cancelled");
  if (reply.status === "rejected") return [t("Declined"), reply.reason].filter(Boolean).join(": ");
  const { approved, present, labels, label, text, custom, selector, comment } = (reply.value ?? {}) as Answer;
  const verdict = typeof approved === "boolean" && (approved ? t("Approved") : t("Rejected"));
  const presence = typeof present === "boolean" && (present ? t("I am here") : t("Not now"));
  const parts = [verdict, presence, labels, label, text, custom, selector].flat();
  const answer = parts.filter((part) => typeof part === "string" && part.trim()).join(", ");
  return [answer || t("No text"), comment].filter(Boolean).join(": ");
}
