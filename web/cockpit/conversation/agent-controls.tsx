// Under the composer: the project's agent, with its modes and models.

import type { AgentSetting } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { report } from "../state/api.ts";
import { ownProject } from "../state/own-page.ts";
import { order } from "../state/project-agent.ts";
import { addressedConversation } from "../state/recipient.ts";
import { showView } from "../state/view.ts";
import { ActionButton } from "../ui/action-button.tsx";

function Setting({ project, setting }: { project: string; setting: AgentSetting }) {
  const { id, name, category, value, choices } = setting;
  const label = { mode: t("Mode"), model: t("Model"), other: name }[category];
  const choose = ({ currentTarget: select }: { currentTarget: HTMLSelectElement }) =>
    order("setting", project, { id, value: select.value }).catch((error) => {
      select.value = value;
      report(error);
    });
  return (
    <select aria-label={label} title={label} value={value} onChange={choose}>
      {!choices.some((choice) => choice.value === value) && <option value={value}>{value}</option>}
      {choices.map((choice) => (
        <option key={choice.value} value={choice.value} title={choice.description ?? undefined}>
          {choice.name}
        </option>
      ))}
    </select>
  );
}

export function AgentControls() {
  const conversation = addressedConversation.value;
  if (!conversation?.agent) return null;
  const { project, settings, state } = conversation;
  return (
    <div class="column agent-controls">
      {settings.map((setting) => (
        <Setting key={setting.id} project={project} setting={setting} />
      ))}
      {state.kind === "idle" && !settings.length && (
        <ActionButton class="link" act={() => order("start", project, {})}>
          {t("Load modes and commands")}
        </ActionButton>
      )}
      {project === ownProject.value && (
        <button type="button" class="link change-agent" onClick={() => showView("agent")}>
          {t("Change agent")}
        </button>
      )}
    </div>
  );
}
