import { t } from "../i18n.ts";
import { conversationOf, isBusy } from "../state/project-agent.ts";
import { showView } from "../state/view.ts";
import { Sentence } from "../ui/text.tsx";
import { Offer } from "./offer.tsx";

/** Changes the agent that Send starts in a project. */
export function AgentView({ project }: { project: string }) {
  const conversation = conversationOf(project);
  const name = conversation?.agent?.title;
  const leave = () => void showView("chat");
  return (
    <div class="scroller">
      <div class="column settings">
        <div class="setting">
          <h2>{t("The project's agent")}</h2>
          <button type="button" class="button small" onClick={leave}>
            {t("Done")}
          </button>
        </div>
        {name && <p>{t("Send starts {name} in {folder}.", { name, folder: project })}</p>}
        {conversation && isBusy(conversation) ? (
          <p class="muted">{t("The agent is at work. Stop it first, or wait until it is done.")}</p>
        ) : (
          <Offer
            project={project}
            onChosen={leave}
            invitation={t("An agent that you choose knows nothing of what another has said.")}
          />
        )}
        <p class="muted small-print">
          <Sentence text={t("For any other ACP agent, run `aiti agent use --command CMD` in the project's folder.")} />
        </p>
      </div>
    </div>
  );
}
