// Why an agent could not start or finish, and what to do next.

import type { ComponentChildren } from "preact";
import type { AgentFailure, AgentFailureKind, ConversationView } from "../../protocol/index.ts";
import { language, t } from "../i18n.ts";
import { ownProject } from "../state/own-page.ts";
import { order } from "../state/project-agent.ts";
import { showView } from "../state/view.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Snippet } from "../ui/copy.tsx";
import { Sentence } from "../ui/text.tsx";
import { AgentChoice, useOfferedAgents } from "./offer.tsx";
import { Output } from "./output.tsx";

const WORDS: Record<AgentFailureKind, Parameters<typeof t>[0]> = {
  not_installed: "{name} is not installed. Install it, or choose another agent.",
  adapter_missing: "{name} needs its adapter. Install that, or choose another agent.",
  install_failed: "The adapter for {name} was not installed. Mend what the output names.",
  node_too_old: "{name} needs a newer Node.js. Make one your login shell's default.",
  sign_in_needed: "{name} needs you to sign in. Do that in a terminal.",
  not_acp: "{name} does not speak ACP. Update it, or check its command.",
  unresponsive: "{name} does not answer. See whether it runs in a terminal.",
  crashed: "{name} crashed. Mend what the output names.",
  agent_error: "{name} reported an error. Mend what the output names.",
};

interface Props {
  name: string;
  failure: AgentFailure;
  /** The buttons. */
  children: ComponentChildren;
}

export function Failure({ name, failure: { kind, message, output, command }, children }: Props) {
  // The bridge's own sentence is the more exact one, but it is English.
  const [advice, details] =
    language.value === "en" ? [message, output] : [t(WORDS[kind], { name }), `${message}\n${output}`.trim()];
  return (
    <div class="failure">
      <p class="danger">
        <Sentence text={advice} />
      </p>
      {details && <Output label={t("The agent's output")} text={details} />}
      {command && <Snippet label={t("Run in a terminal")} text={command} />}
      <div class="row">{children}</div>
    </div>
  );
}

function InstallAdapter({ project, name }: { project: string; name: string }) {
  const agent = useOfferedAgents()?.find((offered) => offered.name === name);
  return agent?.availability.state === "adapter_missing" ? <AgentChoice agent={agent} project={project} /> : null;
}

export function StartFailure({ conversation: { project, agent, state } }: { conversation: ConversationView }) {
  if (state.kind !== "failed" || !agent) return null;
  const lacksAdapter = state.failure.kind === "adapter_missing" || state.failure.kind === "install_failed";
  return (
    <div role="alert">
      <Failure name={agent.title} failure={lacksAdapter ? { ...state.failure, command: null } : state.failure}>
        {lacksAdapter && <InstallAdapter project={project} name={agent.name} />}
        <ActionButton act={() => order("start", project, {})}>{t("Try again")}</ActionButton>
        {project === ownProject.value && (
          <button type="button" class="button small" onClick={() => showView("agent")}>
            {t("Choose another agent")}
          </button>
        )}
      </Failure>
    </div>
  );
}
