// Under a message that no agent has read: why not, and what the human can do about it.

import type { Message } from "../../protocol/index.ts";
import { Offer } from "../conversation/offer.tsx";
import { t } from "../i18n.ts";
import { CopyLeavesImages } from "../images/index.ts";
import { report } from "../state/api.ts";
import { connectInfo } from "../state/live.ts";
import { conversationOf } from "../state/project-agent.ts";
import { addressable, agentOf, chooseRecipient, EVERYONE, labelOf, lastPart, nameOf } from "../state/recipient.ts";
import { isUndecided, projectOf } from "../state/scope.ts";
import { showView } from "../state/view.ts";
import { cancel, deliverUndecided, isFromOwnPage, redirect } from "../state/waiting.ts";
import { CopyButton } from "../ui/copy.tsx";
import type { Entry } from "./entries.ts";

export const isUnread = (copy: Message) => copy.status === "pending" && !agentOf(copy.agentKey)?.listening;

const isUnreadOrCancelled = (copy: Message) => isUnread(copy) || copy.status === "cancelled";

function reason(first: Message, unread: Message[]): string {
  if (isUndecided(first)) return t("Saved. Several agents could take it. Who gets your messages from here?");
  if (!first.agentKey) {
    const folder = projectOf(first);
    return folder
      ? t("Saved. It waits for an agent in {folder}.", { folder })
      : t("Saved. It waits for the first agent that connects.");
  }
  const names = unread.map((copy) => nameOf(copy.agentKey)).join(", ");
  return unread.length === 1
    ? t("{names} is not listening. This waits in its inbox until you prompt it, or paste it there yourself.", { names })
    : t("{names} are not listening. This waits in their inboxes until you prompt them, or paste it yourself.", {
        names,
      });
}

export function Unread({ copies }: { copies: Entry }) {
  const unread = copies.filter(isUnread);
  const [first, ...rest] = unread;
  if (!first) return null;
  const others = addressable.value.filter(
    ({ agentKey }) => !copies.some((copy) => copy.agentKey === agentKey && copy.status !== "cancelled"),
  );
  const sendTo = async (to: string) => {
    if (isUndecided(first) && isFromOwnPage(first)) {
      chooseRecipient(to);
      return deliverUndecided(to);
    }
    await redirect(first, to);
    await Promise.all(rest.map(cancel));
  };
  const project = projectOf(first);
  // Nothing is started beside an agent that listens or has the message.
  const startable = project && !conversationOf(project)?.agent && copies.every(isUnreadOrCancelled);
  const handOver = async (agentKey: string) => {
    chooseRecipient(null);
    // The bridge has delivered what waited for nobody in particular.
    if (first.agentKey) await sendTo(agentKey);
  };
  const action = (label: string, act: () => Promise<unknown>) => (
    <button key={label} type="button" class="button small" onClick={() => act().catch(report)}>
      {label}
    </button>
  );
  return (
    <div class={startable ? "unheard offering" : "unheard"} role="status">
      <p>{reason(first, unread)}</p>
      {startable && (
        <Offer
          project={project}
          onChosen={handOver}
          invitation={t(
            "Choose the agent for {folder}, once. It uses your own sign-in, and can edit the files there.",
            { folder: lastPart(project) },
          )}
        />
      )}
      <div class="row">
        {others.map(({ agentKey }) => action(t("Send to {name}", { name: labelOf(agentKey) }), () => sendTo(agentKey)))}
        {isUndecided(first) && others.length > 1 && action(t("Send to all"), () => sendTo(EVERYONE))}
        <CopyButton text={first.text} label={t("Copy")} />
        {first.agentKey && <CopyButton text={connectInfo.value?.listenPrompt ?? ""} label={t("Copy inbox prompt")} />}
        {!first.agentKey && !isUndecided(first) && action(t("Connect an agent"), async () => showView("settings"))}
        {action(t("Cancel message"), () => Promise.all(unread.map(cancel)))}
      </div>
      <CopyLeavesImages message={first} />
    </div>
  );
}
