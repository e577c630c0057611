import type { Attached, Attachment } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { api, report } from "../state/api.ts";
import { attachments, detach, insert } from "../state/draft.ts";
import { lastPart } from "../state/recipient.ts";
import { IconButton } from "../ui/icon.tsx";

function summarize(content: Attached): string {
  if ("answer" in content) return content.answer;
  if ("error" in content) return content.error.message;
  if ("image" in content) return content.image.name ?? "";
  const { tag, name, text } = content.element;
  return `<${tag}> ${name || text}`;
}

function Pending({ tag, content }: Attachment) {
  const element = "element" in content ? content.element : undefined;
  const summary = summarize(content).slice(0, 200);
  const { pageId, file, line } = element ?? {};
  return (
    <li class={"error" in content ? "pending error" : "pending"}>
      <button
        type="button"
        class="pending-insert"
        title={t("Put {tag} into the text", { tag })}
        onClick={() => insert(tag)}
      >
        <span class="tag">{tag}</span>
        <span class="pending-summary">{summary}</span>
      </button>
      {file && (
        <button
          type="button"
          class="link source"
          title={`${t("Open in editor")}: ${file}`}
          onClick={() => api("editor", { pageId, file, line }).catch(report)}
        >
          <span class="unseen">{t("Open in editor")} </span>
          {lastPart(file)}
          {line ? `:${line}` : ""}
        </button>
      )}
      <IconButton icon="close" label={t("Remove {tag}", { tag })} onClick={() => detach(tag)} />
    </li>
  );
}

export function PendingArea() {
  if (!attachments.value.length) return null;
  return (
    <ul class="pending-area" aria-label={t("Pending tags")}>
      {attachments.value.map((attachment) => (
        <Pending key={attachment.tag} {...attachment} />
      ))}
    </ul>
  );
}
