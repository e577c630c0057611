import type { Attached, Attachment } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { t as tImages } from "../images/texts.ts";
import { attachments, detach, draft, field, insert, numberOf } from "../state/draft.ts";
import { noteFieldId, pin, writeNote } from "../state/pins.ts";
import { IconButton } from "../ui/icon.tsx";
import { onEnter } from "../ui/keys.ts";
import { SourceCandidates, SourceLink } from "./source-links.tsx";

function summarize(content: Attached): string {
  if ("answer" in content) return content.answer;
  if ("error" in content) return content.error.message;
  if ("image" in content) return content.image.name ?? "";
  const { tag, name, text } = content.element;
  return `<${tag}> ${name || text}`;
}

function Note({ tag, note }: { tag: string; note: string }) {
  return (
    <div class="pin-note">
      <b aria-hidden="true">{numberOf(tag)}</b>
      <textarea
        id={noteFieldId(tag)}
        class="field"
        rows={1}
        aria-label={tImages("Note for {tag}", { tag })}
        placeholder={tImages("What about this one?")}
        value={note}
        onInput={(event) => writeNote(tag, event.currentTarget.value)}
        onKeyDown={onEnter(() => field.current?.focus())}
      />
    </div>
  );
}

function Pending({ tag, content }: Attachment) {
  const element = "element" in content ? content.element : undefined;
  const summary = summarize(content).slice(0, 200);
  const note = draft.value.notes?.[tag];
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
      {element && <SourceLink picked={element} />}
      {element && note === undefined && (
        <IconButton icon="pin" label={tImages("Pin {tag} with a note", { tag })} onClick={() => pin(tag)} />
      )}
      <IconButton icon="close" label={t("Remove {tag}", { tag })} onClick={() => detach(tag)} />
      {element && <SourceCandidates picked={element} />}
      {note !== undefined && <Note tag={tag} note={note} />}
    </li>
  );
}

export function PendingArea() {
  const chips = attachments.value.filter(({ content }) => !("image" in content));
  if (!chips.length) return null;
  return (
    <ul class="pending-area" aria-label={t("Pending tags")}>
      {chips.map((attachment) => (
        <Pending key={attachment.tag} {...attachment} />
      ))}
    </ul>
  );
}
