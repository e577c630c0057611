// What one turn of a conversation changed in the project, with Undo and Redo.

import { signal, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { TurnChanges as Changes, UndoDirection } from "../../protocol/index.ts";
import { BridgeError } from "../bridge-client.ts";
import { api, explain } from "../state/api.ts";
import { connection, inView } from "../state/live.ts";
import { Icon } from "../ui/icon.tsx";
import { Diff } from "./diff.tsx";
import { FileChoices, UndoButtons } from "./file-choice.tsx";
import { type Selection, selectionsOf } from "./selection.ts";
import { t } from "./texts.ts";

/** Counts the undos and redos, since each can change what every other turn offers. */
const reversals = signal(0);

function refusalInWords(error: unknown): string {
  const code = error instanceof BridgeError && error.code;
  if (code === "tree_busy") return t("An agent or a task is working in this project. Try again when it has ended.");
  if (code === "files_changed")
    return t("The files have changed since, so nothing was touched. Check the list, then try again.");
  return explain(error);
}

function headingOf({ ownFiles, otherFiles }: Changes): string {
  if (ownFiles) return t("Files changed: {count}", { count: ownFiles });
  return t("Changed meanwhile, not by the agent: {count}", { count: otherFiles });
}

/** An earlier turn is asked for only once it is scrolled into sight, since the bridge reads its files to answer. */
function useChanges(turnId: string, latest: boolean) {
  const section = useRef<HTMLDivElement>(null);
  const changes = useSignal<Changes | null>(null);
  const failure = useSignal<string | null>(null);
  const wasSeen = useSignal(false);
  useEffect(() => {
    const observer = new IntersectionObserver((sightings) => {
      wasSeen.value ||= sightings.some(({ isIntersecting }) => isIntersecting);
    });
    if (section.current) observer.observe(section.current);
    return () => observer.disconnect();
  }, [wasSeen]);
  const isWanted = (latest || wasSeen.value) && inView.value && connection.value === "open";
  useEffect(() => {
    if (!isWanted) return;
    const leaving = new AbortController();
    api<Changes>(`turns/changes?${new URLSearchParams({ id: turnId })}`, undefined, leaving.signal).then(
      (fresh) => {
        changes.value = fresh;
        failure.value = null;
      },
      (error) => {
        if (!leaving.signal.aborted) failure.value = explain(error);
      },
    );
    return () => leaving.abort();
  }, [turnId, isWanted, latest, reversals.value]);
  return { section, changes: changes.value, failure: failure.value };
}

interface Props {
  turnId: string;
  latest: boolean;
  /** A later turn holds the tree, so the bridge would refuse an undo. Its last words show a moment before it ends. */
  isTreeHeld: boolean;
}

function Recorded({ turnId, latest, isTreeHeld, changes }: Props & { changes: Changes }) {
  const chosenOpen = useSignal<boolean | null>(null);
  const refusal = useSignal<string | null>(null);
  /** The buttons rest from a press until the bridge has said what they offer next. */
  const pressedOn = useSignal<Changes | null>(null);
  const selections = selectionsOf(turnId, changes.offer);
  const needsChoice = selections.undo.hasEdited || selections.redo.hasEdited;
  const isOpen = chosenOpen.value ?? ((latest && changes.ownFiles > 0) || needsChoice);
  const toggle = () => {
    chosenOpen.value = !isOpen;
  };
  const perform = async (direction: UndoDirection, choice: Selection["choice"]) => {
    pressedOn.value = changes;
    refusal.value = null;
    try {
      await api(`turns/${direction}`, { id: turnId, ...choice });
      selections[direction].spend();
    } catch (error) {
      refusal.value = refusalInWords(error);
      chosenOpen.value = true;
    }
    reversals.value++;
  };
  const lost = changes.lostFolders.join(", ");
  return (
    <>
      <div class="actions">
        <button type="button" class="turn-changes-toggle" aria-expanded={isOpen} onClick={toggle}>
          <Icon name="chevron" />
          {headingOf(changes)}
        </button>
        <span class="muted" role="status">
          {changes.undone && t(changes.undone === "wholly" ? "undone" : "partly undone")}
        </span>
        {(isOpen || changes.ownFiles > 0) && (
          <UndoButtons selections={selections} disabled={isTreeHeld || pressedOn.value === changes} perform={perform} />
        )}
      </div>
      {refusal.value && (
        <p class="danger" role="alert">
          {refusal.value}
        </p>
      )}
      {lost && (
        <p class="danger">{t("These folders are gone, and Undo cannot restore them: {names}", { names: lost })}</p>
      )}
      {isOpen && (
        <>
          {changes.hasHeadMoved && <p>{t("HEAD moved during the turn. Undo restores files, not commits.")}</p>}
          <FileChoices selections={selections} of="turn" isUnsorted={changes.isUnsorted} />
          {changes.diff && <Diff patch={changes.diff} />}
          {changes.isDiffCut && (
            <p class="muted">{t("The diff is too long to show in full. Undo covers all of it.")}</p>
          )}
        </>
      )}
    </>
  );
}

export function TurnChanges(props: Props) {
  const { section, changes, failure } = useChanges(props.turnId, props.latest);
  const problem = changes?.problem && t("This turn has no diff and no undo: {cause}", { cause: changes.problem });
  return (
    <div ref={section} class="turn-changes">
      {(failure || problem) && <p class="danger">{failure || problem}</p>}
      {changes?.offer && <Recorded {...props} changes={changes} />}
    </div>
  );
}
