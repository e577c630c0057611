import type { Question } from "../../protocol/index.ts";
import { pageId, pages } from "../state/live.ts";
import { agentOf, lastPart, nameOf } from "../state/recipient.ts";

export function Asker({ question }: { question: Question }) {
  const elsewhere = question.pageId !== pageId.value && pages.value.find((page) => page.pageId === question.pageId);
  const where = [lastPart(agentOf(question.agentKey)?.cwd), elsewhere && (elsewhere.title || elsewhere.origin)];
  return (
    <span class="asker">
      <b>{nameOf(question.agentKey)}</b> <span class="muted">{where.filter(Boolean).join(" · ")}</span>
    </span>
  );
}
