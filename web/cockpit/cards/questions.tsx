// The cards of the `user_*` tools.

import { t } from "../i18n.ts";
import { Icon } from "../ui/icon.tsx";
import { Action, type BodyProps, Reject, TextField } from "./answering.tsx";
import { keepTyped, typedInto } from "./typed.ts";

export function Confirm({ question, form }: BodyProps<"confirm">) {
  const comment = form.note.value.trim() || undefined;
  return (
    <>
      <TextField label={t("Comment (optional)")} text={form.note} />
      <div class="actions">
        {question.rejectable && (
          <Action look="quiet" onClick={form.reject}>
            {t("Skip")}
          </Action>
        )}
        {comment && (
          <Action look="quiet" onClick={() => form.answer({ approved: null, custom: comment })}>
            {t("Comment only")}
          </Action>
        )}
        <span class="spacer" />
        <Action onClick={() => form.answer({ approved: false, comment })}>{t("Reject")}</Action>
        <Action look="primary" onClick={() => form.answer({ approved: true, comment })}>
          {t("Approve")}
        </Action>
      </div>
    </>
  );
}

export function Choose({ question, card, form }: BodyProps<"choose">) {
  const ticked = typedInto(question)?.ticked ?? [];
  const comment = form.note.value.trim() || undefined;
  const toggle = (index: number) => {
    const indexes = card.choices.map((_, other) => other);
    keepTyped(question, { ticked: indexes.filter((other) => ticked.includes(other) !== (other === index)) });
  };
  const option = (choice: string, index: number) =>
    card.multiple ? (
      <label key={index} class="option">
        <input type="checkbox" checked={ticked.includes(index)} onChange={() => toggle(index)} />
        <span>{choice}</span>
      </label>
    ) : (
      <button key={index} type="button" class="option" onClick={() => form.answer({ index, comment })}>
        <span>{choice}</span>
        <Icon name="chevron" />
      </button>
    );
  return (
    <>
      <div class="options">{card.choices.map(option)}</div>
      <TextField label={t("Comment, or an answer of your own")} text={form.note} />
      <div class="actions">
        {comment && (
          <Action
            look="quiet"
            onClick={() => form.answer({ custom: comment, indexes: ticked.length ? ticked : undefined })}
          >
            {t("Use my own answer")}
          </Action>
        )}
        <span class="spacer" />
        <Reject question={question} form={form} />
        {card.multiple && (
          <Action look="primary" disabled={!ticked.length} onClick={() => form.answer({ indexes: ticked, comment })}>
            {t("Submit")}
          </Action>
        )}
      </div>
    </>
  );
}

export function Input({ question, card, form }: BodyProps<"input">) {
  const text = form.note;
  const submit = () => form.answer({ text: text.value });
  const reject = () => form.reject(text.value === card.defaultValue ? "" : text.value);
  return (
    <>
      <TextField
        label={question.rejectable ? t("Your answer, or why you decline") : t("Your answer")}
        text={text}
        submit={submit}
      />
      <div class="actions">
        {question.rejectable && <Action onClick={reject}>{t("Reject")}</Action>}
        <Action look="primary" onClick={submit}>
          {t("Submit")}
        </Action>
      </div>
    </>
  );
}

export function Presence({ form }: BodyProps<"presence">) {
  return (
    <div class="actions">
      <Action onClick={() => form.answer({ present: false })}>{t("Not now")}</Action>
      <Action look="primary" onClick={() => form.answer({ present: true })}>
        {t("I am here")}
      </Action>
    </div>
  );
}

export function PickRequest({ question, form }: BodyProps<"pick">) {
  return (
    <>
      <p class="muted">{t("The agent asks you to point at an element in the page.")}</p>
      {question.rejectable && <TextField label={t("Reason, if you decline")} text={form.note} />}
      <div class="actions">
        <Reject question={question} form={form} />
        <Action look="primary" onClick={form.perform}>
          <Icon name="pick" />
          {t("Start the picker")}
        </Action>
      </div>
    </>
  );
}
