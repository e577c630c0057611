import { useLayoutEffect } from "preact/hooks";
import { t } from "../i18n.ts";
import { markArea } from "../images/area.ts";
import { draftImages, preparing } from "../images/attaching.ts";
import { DraftImages } from "../images/draft-images.tsx";
import { ChooseImage, PasteAndDrop } from "../images/intake.tsx";
import { PenDialog } from "../images/pen-dialog.tsx";
import { t as tImages } from "../images/texts.ts";
import { problem } from "../state/api.ts";
import { clearDraft, draft, edit, field, isSendable, outgoing, restartNumbers } from "../state/draft.ts";
import { framed } from "../state/launcher.ts";
import { chosenPageId, isBound, page, pages } from "../state/live.ts";
import { send } from "../state/outbox.ts";
import { pickerPurpose, picking, togglePicker } from "../state/pending.ts";
import { pinElement } from "../state/pins.ts";
import { recipients } from "../state/recipient.ts";
import { RunAsTask } from "../tasks/index.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { onEnter } from "../ui/keys.ts";
import { ContextChip } from "./context-chip.tsx";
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
  if (pickerPurpose.value === "area") return tImages("Drag over an area of the page. Esc cancels.");
  if (picking.value) return t("Click an element in the page. Esc cancels.");
  if (recipients.value.length > 1) return t("To {count} agents…", { count: recipients.value.length });
  return t("Say what is wrong, or what to change…");
}

function startAfresh(): void {
  clearDraft();
  restartNumbers();
  field.current?.focus();
}

/** Waits for files that are being attached. If one is refused, the draft stays for the human to see that. */
async function sendWithImages(): Promise<void> {
  if (!preparing.value || (await preparing.value)) send();
}

function PageTools() {
  const arms = (purpose: typeof pickerPurpose.value, onClick: () => void) => ({
    "aria-pressed": pickerPurpose.value === purpose,
    disabled: !page.value?.active,
    onClick,
  });
  return (
    <>
      <button type="button" class="button quiet" {...arms("pick", togglePicker)}>
        <Icon name="pick" />
        {t("Pick element")}
      </button>
      <IconButton icon="pin" label={tImages("Pin an element")} {...arms("pin", pinElement)} />
      <IconButton icon="area" label={tImages("Mark an area")} {...arms("area", markArea)} />
    </>
  );
}

function TaskButton() {
  if (!page.value?.project) return null;
  if (!draftImages.value.length && !preparing.value) {
    return <RunAsTask page={page.value} {...outgoing()} onStarted={startAfresh} />;
  }
  const refuse = () => {
    problem.value = tImages("A task takes no images. Send this as a message, or remove its images.");
  };
  return (
    <button type="button" class="button" onClick={refuse}>
      {tImages("Run as task")}
    </button>
  );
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
    void sendWithImages();
    field.current?.focus();
  };
  return (
    <div class="column">
      <div class="composer">
        <DraftImages />
        <ContextChip />
        <PendingArea />
        <textarea
          ref={field}
          rows={2}
          aria-label={t("Message")}
          placeholder={invitation()}
          value={text}
          onInput={(event) => edit({ text: event.currentTarget.value })}
          onKeyDown={onEnter(sendWithImages)}
        />
        <div class="composer-tools">
          <div class="attach-tools">
            <PageTools />
            <ChooseImage />
          </div>
          <PageChoice />
          <span class="spacer" />
          <TaskButton />
          <button
            type="button"
            class="button primary send"
            disabled={!isSendable.value && !preparing.value}
            onClick={submit}
          >
            {t("Send")}
            <Icon name="send" />
          </button>
        </div>
      </div>
      <PasteAndDrop />
      <PenDialog />
    </div>
  );
}
