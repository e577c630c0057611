import { useLayoutEffect, useRef } from "preact/hooks";
import type { AgentView } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { addressable, chosenRecipient, EVERYONE, lastPart, recipient } from "../state/recipient.ts";

function stateOf(agent: AgentView): [look: string, label: string] {
  if (agent.listening) return ["listening", t("listening")];
  return agent.present ? ["idle", t("not listening")] : ["away", t("offline")];
}

interface ChoiceProps {
  value: string;
  name: string;
  look: string;
  state?: string;
  detail: string;
  title?: string;
}

function Choice({ value, name, look, state, detail, title }: ChoiceProps) {
  const choose = () => {
    chosenRecipient.value = value;
  };
  const checked = recipient.value === value;
  const label = useRef<HTMLLabelElement>(null);
  useLayoutEffect(() => {
    // `scrollIntoView` could scroll the app's page as well.
    const { parentElement: roster, offsetTop = 0 } = label.current ?? {};
    if (checked) roster?.scrollTo(0, offsetTop - roster.clientHeight / 2);
  }, [checked]);
  return (
    <label ref={label} class="agent" title={title}>
      <input type="radio" name="recipient" checked={checked} onChange={choose} />
      <span class={`dot ${look}`} />
      <span class="agent-name">
        <b>{name}</b> {state && <span class="muted">{state}</span>}
      </span>
      <span class="agent-detail">{detail}</span>
    </label>
  );
}

/** The connected agents; the checked one gets the next message. */
export function Roster() {
  const all = addressable.value;
  if (!all.length) {
    return (
      <div class="roster">
        <p class="agent">
          <span class="dot away" />
          <b class="agent-name">{t("No agent connected")}</b>
          <span class="agent-detail">{t("What you write waits for the first one")}</span>
        </p>
      </div>
    );
  }
  return (
    <div class={all.length > 1 ? "roster several" : "roster"} role="radiogroup" aria-label={t("Recipient")}>
      {all.map((agent) => {
        const [look, state] = stateOf(agent);
        const detail = [lastPart(agent.cwd), agent.device].filter(Boolean).join(" · ") || agent.sessionId;
        const title = [agent.agentKey, agent.cwd].filter(Boolean).join("\n");
        return (
          <Choice
            key={agent.agentKey}
            value={agent.agentKey}
            name={agent.name || agent.agentId}
            {...{ look, state, detail, title }}
          />
        );
      })}
      {all.length > 1 && <Choice value={EVERYONE} name={t("All agents")} look="all" detail={t("Each gets a copy")} />}
    </div>
  );
}
