import { useLayoutEffect, useRef } from "preact/hooks";
import type { AgentView, ConversationView } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { report } from "../state/api.ts";
import { connection } from "../state/live.ts";
import { ownProject } from "../state/own-page.ts";
import { conversationOfAgent } from "../state/project-agent.ts";
import {
  addressable,
  agentOf,
  automaticRoute,
  chooseRecipient,
  chosenRecipient,
  EVERYONE,
  lastPart,
  nameOf,
  recipients,
} from "../state/recipient.ts";
import { deliverUndecided } from "../state/waiting.ts";

function stateOfConversation({ state }: ConversationView): [look: string, label: string] {
  if (state.kind === "idle") return ["listening", t("starts on Send")];
  if (state.kind === "failed") return ["idle", t("failed")];
  return ["listening", state.kind === "ready" ? t("ready") : t("busy")];
}

function stateOf(agent: AgentView | undefined): [look: string, label: string] {
  if (!agent?.present || !agent.registered || connection.value === "lost") return ["away", t("offline")];
  const conversation = conversationOfAgent(agent.agentKey);
  if (conversation) return stateOfConversation(conversation);
  if (agent.listening) return ["listening", t("listening")];
  return ["idle", t("not listening")];
}

/** The row that is checked. Left to the bridge, that is its one recipient, else Automatic. */
function current(): string | null {
  const [only, second] = recipients.value;
  return chosenRecipient.value ?? (second ? null : (only ?? null));
}

function automaticInWords(): string {
  const route = automaticRoute.value;
  if (route.kind === "asks") return t("Asks you who gets it");
  if (route.kind === "agents") return t("To {names}", { names: route.keys.map(nameOf).join(", ") });
  return route.project
    ? t("Waits for an agent in {folder}", { folder: lastPart(route.project) })
    : t("What you write waits for the first one");
}

interface ChoiceProps {
  /** `null` leaves the choice to the bridge. */
  value: string | null;
  name: string;
  look: string;
  state?: string;
  detail: string;
  title?: string;
}

function Choice({ value, name, look, state, detail, title }: ChoiceProps) {
  // A click, unlike a change, also comes for the row that is checked already, and makes it the human's own choice.
  const choose = ({ detail: clicks }: MouseEvent) => {
    chooseRecipient(value);
    // The arrow keys click each row that they pass, and must send nothing there.
    if (value && clicks) deliverUndecided(value).catch(report);
  };
  const checked = current() === value;
  const label = useRef<HTMLLabelElement>(null);
  useLayoutEffect(() => {
    // `scrollIntoView` could scroll the app's page as well.
    const { parentElement: roster, offsetTop = 0 } = label.current ?? {};
    if (checked) roster?.scrollTo(0, offsetTop - roster.clientHeight / 2);
  }, [checked]);
  return (
    <label ref={label} class="agent" title={title}>
      <input
        type="radio"
        name="recipient"
        checked={checked}
        aria-label={value ? undefined : name}
        aria-description={value ? undefined : detail}
        onClick={choose}
      />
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
  const chosen = chosenRecipient.value;
  const keys = addressable.value.map((agent) => agent.agentKey);
  // A chosen agent stays when it leaves, so that a message never goes to another one unasked.
  if (chosen && chosen !== EVERYONE && !keys.includes(chosen)) keys.push(chosen);
  if (!keys.length) {
    const project = ownProject.value;
    return (
      <div class="roster">
        <p class="agent">
          <span class="dot away" />
          <b class="agent-name">{t("No agent connected")}</b>
          <span class="agent-detail">
            {project ? t("Send offers one for {folder}", { folder: lastPart(project) }) : automaticInWords()}
          </span>
        </p>
      </div>
    );
  }
  const several = keys.length > 1 || !!chosen || current() === null;
  return (
    <div class={several ? "roster several" : "roster"} role="radiogroup" aria-label={t("Recipient")}>
      {keys.map((key) => {
        const agent = agentOf(key);
        const [look, state] = stateOf(agent);
        const detail = [lastPart(agent?.cwd), agent?.device].filter(Boolean).join(" · ") || (key.split("/")[1] ?? "");
        const title = [key, agent?.cwd].filter(Boolean).join("\n");
        return <Choice key={key} value={key} name={nameOf(key)} {...{ look, state, detail, title }} />;
      })}
      {(keys.length > 1 || chosen === EVERYONE) && (
        <Choice value={EVERYONE} name={t("All agents")} look="all" detail={t("Each gets a copy")} />
      )}
      {several && <Choice value={null} name={t("Automatic")} look="all" detail={automaticInWords()} />}
    </div>
  );
}
