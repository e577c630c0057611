import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { explain } from "../state/api.ts";
import { GuardedButton } from "../ui/guarded-button.tsx";
import { Sentence } from "../ui/text.tsx";

interface Props {
  label: string;
  action: string;
  initial?: string;
  placeholder: string;
  /** The button gives away authority, so Enter does not stand in for it. */
  guarded?: boolean;
  /** Returns what to tell the human, or throws it. */
  submit(typed: string): Promise<string | undefined>;
  /** What `submit` last reported as a success is not true just now. */
  successEnded?: boolean;
  children?: ComponentChildren;
}

/** One field and one button, with the outcome beneath. */
export function LineForm(props: Props) {
  const { label, action, initial = "", placeholder, guarded, submit, successEnded, children } = props;
  const id = useId();
  const typed = useSignal<string | null>(null);
  const busy = useSignal(false);
  const outcome = useSignal<{ text: string; failed: boolean } | null>(null);
  const value = typed.value ?? initial;
  const disabled = busy.value || !value.trim();
  const run = async () => {
    busy.value = true;
    outcome.value = null;
    outcome.value = await submit(value.trim()).then(
      (text) => (text ? { text, failed: false } : null),
      (error) => ({ text: explain(error), failed: true }),
    );
    busy.value = false;
  };
  const type = (event: { currentTarget: HTMLInputElement }) => {
    typed.value = event.currentTarget.value;
  };
  const onSubmit = (event: Event) => {
    event.preventDefault();
    if (!guarded) run();
  };
  return (
    <form class="line-form" onSubmit={onSubmit}>
      <label for={id}>{label}</label>
      <div class="row">
        <input
          id={id}
          class="field"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          placeholder={placeholder}
          value={value}
          onInput={type}
        />
        {guarded ? (
          <GuardedButton class="button" disabled={disabled} onClick={run}>
            {action}
          </GuardedButton>
        ) : (
          <button type="submit" class="button" disabled={disabled}>
            {action}
          </button>
        )}
      </div>
      {outcome.value && (outcome.value.failed || !successEnded) && (
        <p class={outcome.value.failed ? "danger" : "success"} role={outcome.value.failed ? "alert" : "status"}>
          <Sentence text={outcome.value.text} />
        </p>
      )}
      {children}
    </form>
  );
}
