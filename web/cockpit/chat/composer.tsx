import { useLayoutEffect } from "preact/hooks";
import { t } from "../i18n.ts";
import { clearDraft, draft, edit, field, outgoing, restartNumbers } from "../state/draft.ts";
import { framed } from "../state/launcher.ts";
import { chosenPageId, isBound, page, pages } from "../state/live.ts";
import { send } from "../state/outbox.ts";
import { picking, togglePicker } from "../state/pending.ts";
import { recipients } from "../state/recipient.ts";
import { RunAsTask } from "../tasks/index.ts";
import { Icon } from "../ui/icon.tsx";
import { onEnter } from "../ui/keys.ts";
import { PendingArea } from "./pending-area.tsx";

/** Which page the message is about. A frame needs no telling. */
function PageChoice() {
  if (framed) return null;
  const listed = pages.value.filter((other) => other === page.value || (other.active && !isBound()));
  if (!listed.length) return <span class="page-choice">{t("No page connected")}</span>;
  const choose = (event: { currentTarget: HTMLSelectElement }) => {
    chosenPageId.value = event.currentTarget.value;
  };
  return (
    <select class="page-choice" aria-label={t("Page")} value={page.value?.pageId} onChange={choose}>
      {listed.map(({ pageId, title, url, deviceLabel, active }) => (
        <option key={pageId} value={pageId}>
          {[!active && t("Closed tab"), title.slice(0, 60), url.replace(/^https?:\/\//, "").slice(0, 60), deviceLabel]
            .filter(Boolean)
            .join(" · ")}
        </option>
      ))}
    </select>
  );
}

/** The launcher decides whether its frame has the focus; this only says where in the frame it goes. */
function focusField(): void {
  if (document.activeElement === document.body && (!framed || document.hasFocus())) field.current?.focus();
}

function invitation(): string {
  if (picking.value) return t("Click an element in the page. Esc cancels.");
  if (recipients.value.length > 1) return t("To {count} agents…", { count: recipients.value.length });
  return t("Say what is wrong, or what to change…");
}

function startAfresh(): void {
  clearDraft();
  restartNumbers();
  field.current?.focus();
}

export function Composer() {
  const { text } = draft.value;
  useLayoutEffect(() => {
    field.current?.setSelectionRange(draft.peek().text.length, draft.peek().text.length);
    focusField();
    // A click gives the window the focus before it gives it to its target.
    const focusSoon = () => setTimeout(() => getSelection()?.type === "None" && focusField());
    addEventListener("focus", focusSoon);
    return () => removeEventListener("focus", focusSoon);
  }, []);
  const submit = () => {
    send();
    field.current?.focus();
  };
  return (
    <div class="column">
      <div class="composer">
        <PendingArea />
        <textarea
          ref={field}
          rows={2}
          aria-label={t("Message")}
          placeholder={invitation()}
          value={text}
          onInput={(event) => edit({ text: event.currentTarget.value })}
          onKeyDown={onEnter(send)}
        />
        <div class="composer-tools">
          <button
            type="button"
            class="button quiet"
            aria-pressed={!!picking.value}
            disabled={!page.value?.active}
            onClick={togglePicker}
          >
            <Icon name="pick" />
            {t("Pick element")}
          </button>
          <PageChoice />
          <span class="spacer" />
          {page.value && <RunAsTask page={page.value} {...outgoing()} onStarted={startAfresh} />}
          <button type="button" class="button primary" disabled={!text.trim()} onClick={submit}>
            {t("Send")}
            <Icon name="send" />
          </button>
        </div>
      </div>
    </div>
  );
}
