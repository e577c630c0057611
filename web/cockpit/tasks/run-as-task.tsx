import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { Attachment, InstalledRuntimes, PageView, StartTask, TaskStarted } from "../../protocol/index.ts";
import { api, report } from "../state/api.ts";
import { contextChoice } from "../state/context.ts";
import { withCurrentLines } from "../state/pick-lines.ts";
import { GuardedButton } from "../ui/guarded-button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Sentence } from "../ui/text.tsx";
import { expandedId, preferredRuntime, refresh } from "./state.ts";
import { t } from "./texts.ts";

interface Props {
  page: PageView;
  text: string;
  attachments: Attachment[];
  onStarted(): void;
}

function Confirmation({ page, text, attachments, onStarted }: Props) {
  const runtimes = useSignal<string[] | null>(null);
  const starting = useSignal(false);
  useEffect(() => {
    api<InstalledRuntimes>("tasks/runtimes").then(
      (found) => {
        runtimes.value = found.runtimes;
      },
      (error) => {
        runtimes.value = [];
        report(error);
      },
    );
  }, [runtimes]);
  if (!runtimes.value) return <p class="muted">{t("Looking for coding agents…")}</p>;
  const runtime = runtimes.value.find((name) => name === preferredRuntime.value) ?? runtimes.value[0];
  if (!runtime) {
    return (
      <p>
        <Sentence text={t("No coding agent was found. Install `codex`, `claude`, `pi` or `opencode`.")} />
      </p>
    );
  }
  const start = async () => {
    if (starting.value) return;
    starting.value = true;
    try {
      const request: StartTask = {
        pageId: page.pageId,
        text,
        attachments: await withCurrentLines(attachments),
        runtime,
        context: contextChoice(),
      };
      const { id } = await api<TaskStarted>("tasks/start", request);
      expandedId.value = id;
      refresh();
      onStarted();
    } catch (error) {
      report(error);
    }
    starting.value = false;
  };
  const choose = (event: { currentTarget: HTMLSelectElement }) => {
    preferredRuntime.value = event.currentTarget.value;
  };
  return (
    <>
      <p class="muted">
        {t("A coding agent edits the files in {project} without asking. In a git repository you can undo it.", {
          project: page.project ?? "",
        })}
      </p>
      <select class="field" aria-label={t("Runtime")} value={runtime} onChange={choose}>
        {runtimes.value.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <GuardedButton onClick={start} disabled={starting.value || !text.trim()}>
        <Icon name="play" />
        {t("Start task")}
      </GuardedButton>
    </>
  );
}

/** Nothing for a page whose project is unknown. */
export function RunAsTask(props: Props) {
  const asking = useSignal(false);
  if (!props.page.project) return null;
  const toggle = () => {
    asking.value = !asking.value;
  };
  const started = () => {
    asking.value = false;
    props.onStarted();
  };
  return (
    <>
      <button
        type="button"
        class="button"
        aria-expanded={asking.value}
        disabled={!asking.value && !props.text.trim()}
        onClick={toggle}
      >
        {t("Run as task")}
      </button>
      {asking.value && (
        <div class="task-confirmation">
          <Confirmation {...props} onStarted={started} />
        </div>
      )}
    </>
  );
}
