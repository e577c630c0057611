// The cards with which the human lets something happen.

import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import type { Shot } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { PROMPT_SECONDS, prepareCamera, sharing, takeShot } from "../state/camera.ts";
import { GuardedButton } from "../ui/guarded-button.tsx";
import { Action, Always, type BodyProps, Reject, TextField } from "./answering.tsx";

function Call({ name, args }: { name: string; args: unknown }) {
  const text = JSON.stringify(args ?? {});
  return (
    <pre class="held-call">
      <b>{name}</b> {text === "{}" ? "" : text.length > 600 ? `${text.slice(0, 600)}…` : text}
    </pre>
  );
}

export function Grant({ question, card, form, active }: BodyProps<"grant">) {
  const always = useSignal(false);
  const held = question.heldCall;
  return (
    <>
      {held?.tool && <Call name={held.tool} args={held.args} />}
      {question.agentKey && <TextField label={t("Reason, if you decline")} text={form.note} />}
      <div class="actions">
        {card.capability !== "connect" && <Always checked={always} />}
        <span class="spacer" />
        <Reject question={question} form={form} />
        <GuardedButton disabled={!active} onClick={() => form.answer({ approved: true, always: always.value })}>
          {t("Approve")}
        </GuardedButton>
      </div>
    </>
  );
}

export function Gesture({ question, card, form }: BodyProps<"gesture">) {
  return (
    <>
      <Call name={card.cmd} args={card.args} />
      <p class="muted" role="status">
        {form.busy.value
          ? t("Continue in the page: it or the browser may ask for one more click.")
          : t("The browser allows this only after a click of yours.")}
      </p>
      <div class="actions">
        <Reject question={question} form={form} />
        <Action look="primary" disabled={form.busy.value} onClick={form.perform}>
          {t("Approve")}
        </Action>
      </div>
    </>
  );
}

export function Screenshot({ question, card, form, active }: BodyProps<"screenshot">) {
  const shot = useSignal<Shot | null>(null);
  const always = useSignal(false);
  const busy = form.busy.value;
  useLayoutEffect(prepareCamera, []);
  const capture = () =>
    form.run(async () => {
      shot.value = await takeShot(question.pageId ?? "", card.options);
    });
  const share = () => {
    sharing.value = "askable";
    capture();
  };
  const asking =
    sharing.value === "asking" &&
    t("Allow sharing in the browser's prompt for real pixels. After {seconds} seconds the page is redrawn instead.", {
      seconds: PROMPT_SECONDS,
    });
  if (!shot.value) {
    return (
      <>
        <p class="muted" role="status">
          {asking || t("Arrange the page first. You see the picture before the agent does.")}
        </p>
        <div class="actions">
          <Always checked={always} />
          <span class="spacer" />
          <Action onClick={form.reject}>{t("Reject")}</Action>
          <Action look="primary" disabled={busy} onClick={capture}>
            {t("Capture")}
          </Action>
        </div>
      </>
    );
  }
  const { dataUrl, width, height, mode } = shot.value;
  const send = () =>
    form.answer({ dataUrl, width, height, mode, comment: form.note.value.trim(), always: always.value });
  return (
    <>
      <figure class="preview">
        {/* A redraw is the page's work, and could name any address. */}
        <img src={String(dataUrl).startsWith("data:image/") ? dataUrl : undefined} alt={t("Screenshot preview")} />
        <figcaption class="muted">
          {width} × {height} · {mode === "capture" ? t("Real pixels") : t("Redrawn from the DOM; details may differ")}
        </figcaption>
        {asking && <p role="status">{asking}</p>}
        {sharing.value === "declined" && (
          <button type="button" class="link" onClick={share}>
            {t("Share the tab for real pixels")}
          </button>
        )}
      </figure>
      <TextField label={t("Comment (optional)")} text={form.note} />
      <Always checked={always} />
      <div class="actions">
        <Action look="quiet" disabled={busy} onClick={capture}>
          {t("Retake")}
        </Action>
        <span class="spacer" />
        <Action onClick={form.reject}>{t("Cancel")}</Action>
        {always.value ? (
          <GuardedButton disabled={!active || busy} onClick={send}>
            {t("Send screenshot")}
          </GuardedButton>
        ) : (
          <Action look="primary" disabled={busy} onClick={send}>
            {t("Send screenshot")}
          </Action>
        )}
      </div>
    </>
  );
}
