// Where a picked element was written, as links that open the editor.

import type { LineKind, Picked } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { api, report } from "../state/api.ts";
import { lastPart } from "../state/recipient.ts";

const kindInWords = (kind: LineKind) =>
  ({ inferred: t("inferred"), component: t("its component"), use: t("where it is used") })[kind];

function EditorLink({ pageId, file, line, note }: { pageId: string; file: string; line?: number; note?: string }) {
  return (
    <button
      type="button"
      class="link source"
      title={`${t("Open in editor")}: ${file}`}
      onClick={() => api("editor", { pageId, file, line }).catch(report)}
    >
      <span class="unseen">{t("Open in editor")} </span>
      {lastPart(file)}
      {line ? `:${line}` : ""}
      {note && <span class="muted"> ({note})</span>}
    </button>
  );
}

export function SourceLink({ picked: { pageId, file, line, lineKind, candidates } }: { picked: Picked }) {
  if (!file || candidates) return null;
  return <EditorLink pageId={pageId} file={file} line={line} note={lineKind && kindInWords(lineKind)} />;
}

export function SourceCandidates({ picked: { pageId, candidates } }: { picked: Picked }) {
  if (!candidates) return null;
  return (
    <div class="source-candidates">
      <span class="muted">{t("Perhaps from")}</span>
      {candidates.map(({ file, line }) => (
        <EditorLink key={`${file}:${line}`} pageId={pageId} file={file} line={line} />
      ))}
    </div>
  );
}
