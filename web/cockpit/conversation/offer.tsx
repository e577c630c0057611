// The agents that aiti can start. Starting or installing one runs a program, so those buttons are guarded.

import { useEffect } from "preact/hooks";
import type { OfferedAgent } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { field } from "../state/draft.ts";
import { conversationOf, lookForAgents, offeredAgents, offerProblem, order } from "../state/project-agent.ts";
import { ActionButton, useAction } from "../ui/action-button.tsx";
import { Snippet } from "../ui/copy.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { GuardedButton, guardNeverOpens, PopOutButton } from "../ui/guarded-button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Sentence } from "../ui/text.tsx";

export const isPresent = ({ availability }: OfferedAgent) => availability.state !== "absent";

/** Looks again whenever a component that needs them appears. */
export function useOfferedAgents(): OfferedAgent[] | null {
  useEffect(() => {
    lookForAgents();
  }, []);
  return offeredAgents.value;
}

export function Looking() {
  if (!offerProblem.value) return <p class="muted">{t("Looking for coding agents…")}</p>;
  return (
    <div class="offer">
      <p class="danger">
        <Sentence text={offerProblem.value} />
      </p>
      <LookAgain />
    </div>
  );
}

const LookAgain = () => (
  <div class="row">
    <ActionButton act={lookForAgents}>{t("Look again")}</ActionButton>
  </div>
);

function InstallCommands({ agents }: { agents: OfferedAgent[] }) {
  return (
    <div class="install-commands">
      {agents.map(
        ({ name, title, availability }) =>
          availability.state === "absent" && <Snippet key={name} label={title} text={availability.installCommand} />,
      )}
    </div>
  );
}

function MoreAgents({ agents }: { agents: OfferedAgent[] }) {
  if (!agents.length) return null;
  return (
    <Disclosure look="expansion" summary={[<Icon key="icon" name="chevron" />, t("Other agents to install")]}>
      {() => <InstallCommands agents={agents} />}
    </Disclosure>
  );
}

/** So many commands fit in the window without scrolling. */
const SUGGESTED = 2;

export function NothingInstalled({ agents }: { agents: OfferedAgent[] }) {
  return (
    <div class="offer">
      <p>{t("No coding agent is installed. Install one in a terminal, and sign in to it there.")}</p>
      <InstallCommands agents={agents.slice(0, SUGGESTED)} />
      <MoreAgents agents={agents.slice(SUGGESTED)} />
      <LookAgain />
    </div>
  );
}

interface ChoiceProps {
  project: string;
  onChosen?(agentKey: string): Promise<unknown> | undefined;
}

export function AgentChoice({ agent, project, onChosen }: ChoiceProps & { agent: OfferedAgent }) {
  const { name, title, availability } = agent;
  const [choosing, run] = useAction();
  const install = availability.state === "adapter_missing";
  const choose = () =>
    run(async () => {
      const { agentKey } = await order("choose", project, { agent: name, install });
      // The pressed button goes, and the keyboard would be left nowhere.
      field.current?.focus();
      if (agentKey) await onChosen?.(agentKey);
    });
  if (!install) {
    return (
      <GuardedButton class="button small primary" disabled={choosing} onClick={choose}>
        {t("Start {name}", { name: title })}
      </GuardedButton>
    );
  }
  return (
    <div class="adapter row">
      <Snippet label={t("{name} needs its adapter", { name: title })} text={availability.installCommand} />
      <GuardedButton class="button small primary" disabled={choosing} onClick={choose}>
        {t("Install and start {name}", { name: title })}
      </GuardedButton>
    </div>
  );
}

function ChooseElsewhere({ choices }: { choices: OfferedAgent[] }) {
  const names = choices.map(({ title }) => title).join(", ");
  return (
    <div class="offer">
      <p>{t("In this browser, you choose the agent in a window that the page cannot cover.")}</p>
      <p class="muted">{t("Installed: {names}", { names })}</p>
      <div class="row">
        <PopOutButton class="button small primary" />
      </div>
    </div>
  );
}

export function Offer({ project, onChosen, invitation }: ChoiceProps & { invitation: string }) {
  const agents = useOfferedAgents();
  if (!agents) return <Looking />;
  if (!agents.some(isPresent)) return <NothingInstalled agents={agents} />;
  const chosen = conversationOf(project)?.agent?.name;
  const choices = [
    ...agents.filter(({ name, availability }) => availability.state === "installed" && name !== chosen),
    ...agents.filter(({ availability }) => availability.state === "adapter_missing"),
  ];
  if (guardNeverOpens && choices.length) return <ChooseElsewhere choices={choices} />;
  return (
    // biome-ignore lint/a11y/useSemanticElements: it groups buttons, not fields
    <div class="offer" role="group" aria-label={t("Agents to start")}>
      <p>{choices.length ? invitation : t("No other agent is installed.")}</p>
      <div class="row">
        {choices.map((agent) => (
          <AgentChoice key={agent.name} {...{ agent, project, onChosen }} />
        ))}
      </div>
      <MoreAgents agents={agents.filter((agent) => !isPresent(agent))} />
    </div>
  );
}
