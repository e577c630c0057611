// Calls the human back to a hidden tab.

import { effect, signal } from "@preact/signals";
import { promptOf } from "../cards/wording.ts";
import { tellLauncher } from "./launcher.ts";
import { onBridge, questions, tabVisible } from "./live.ts";
import { nameOf } from "./recipient.ts";
import { inScope } from "./scope.ts";

const unseenAnswers = signal(0);

function notify(tag: string, agentKey: string | null, text: string): void {
  if (tabVisible.peek() || !("Notification" in window) || Notification.permission !== "granted") return;
  try {
    // The tag makes one notification of those that several cockpits raise.
    new Notification(nameOf(agentKey), { tag, body: text.slice(0, 200), icon: "cockpit.svg" }).onclick = () => focus();
  } catch {
    // Android allows notifications from service workers only; the title still carries the mark.
  }
}

export function callAttention(): void {
  let known = new Set<string>();
  onBridge("questions", (frame) => {
    for (const question of frame.questions)
      if (!known.has(question.id)) notify(question.id, question.agentKey, promptOf(question));
    known = new Set(frame.questions.map(({ id }) => id));
  });
  onBridge("message", ({ message }) => {
    // A notice counts as its card.
    const isAnswer = message.from === "agent" && !["agent_tool", "agent_notice"].includes(message.kind);
    if (!isAnswer || !message.text || tabVisible.value || !inScope(message)) return;
    unseenAnswers.value++;
    notify(message.id, message.agentKey, message.text);
  });
  effect(() => {
    if (tabVisible.value) unseenAnswers.value = 0;
    const count = questions.value.length + unseenAnswers.value;
    document.title = count ? `(${count}) aiti` : "aiti";
    tellLauncher({ type: "aiti_ai_unseen", payload: { count: tabVisible.value ? 0 : count } });
  });
}
