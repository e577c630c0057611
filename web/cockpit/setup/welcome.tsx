import { isPresent, Looking, NothingInstalled, useOfferedAgents } from "../conversation/offer.tsx";
import { t } from "../i18n.ts";
import { base } from "../state/api.ts";
import { framed } from "../state/launcher.ts";
import { ownProject } from "../state/own-page.ts";
import { bridgeIsDown } from "../state/reachability.ts";
import { addressable, addressedConversation, lastPart } from "../state/recipient.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { Icon } from "../ui/icon.tsx";
import { Sentence } from "../ui/text.tsx";
import { AiAddress } from "./addresses.tsx";
import { InboxPrompt, Snippets } from "./snippets.tsx";

const Heading = () => (
  <>
    <span class="emblem">
      <Icon name="pick" />
    </span>
    <h2>{t("Point at it, and say what is wrong")}</h2>
  </>
);

const BridgeStatus = () =>
  bridgeIsDown.value ? null : (
    <p class="success row">
      <Icon name="check" />
      {t("Bridge connected at {address}", { address: new URL(base).host })}
    </p>
  );

const OwnAgent = () => (
  <>
    <p class="muted">
      <Sentence text={t("Run `aiti setup` in your project, or give your agent one of these.")} />
    </p>
    <Snippets />
    {framed && <AiAddress />}
  </>
);

function WithAgent() {
  const { agent, project } = addressedConversation.value ?? {};
  return (
    <div class="column welcome ready">
      <Heading />
      <p class="muted">
        {agent && `${t("Send starts {name} in {folder}.", { name: agent.title, folder: lastPart(project) })} `}
        {t("The agent sees the same page as you, and answers here.")}
      </p>
      {!addressable.value.some((agent) => agent.listening) && <InboxPrompt />}
    </div>
  );
}

function InstalledAgents() {
  const agents = useOfferedAgents();
  if (!agents) return <Looking />;
  const names = agents.filter(isPresent).map(({ title }) => title);
  if (!names.length) return <NothingInstalled agents={agents} />;
  return <p class="muted">{t("Installed: {names}", { names: names.join(", ") })}</p>;
}

function InProject() {
  const summary = [<Icon key="icon" name="chevron" />, t("Or connect an agent that you run yourself")];
  return (
    <div class="column welcome ready">
      <Heading />
      <p class="muted">{t("Send starts your own coding agent, and it answers here.")}</p>
      <InstalledAgents />
      <Disclosure look="expansion" summary={summary}>
        {() => (
          <div class="own-agent">
            <BridgeStatus />
            <OwnAgent />
          </div>
        )}
      </Disclosure>
    </div>
  );
}

/** Stands in for a conversation that has not begun. */
export function Welcome() {
  if (addressable.value.length) return <WithAgent />;
  if (ownProject.value) return <InProject />;
  return (
    <div class="column welcome">
      <BridgeStatus />
      <h2>{t("Let Send start your agent")}</h2>
      <p class="muted">
        <Sentence text={t("Run `aiti proxy URL` in your project's folder, and open the link that it prints.")} />
      </p>
      <h2>{t("Or connect an agent that you run yourself")}</h2>
      <OwnAgent />
    </div>
  );
}
