// While the draft is "/" and one word: the agent's commands that fit it. The focus stays in the draft.

import { computed, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { SlashCommand } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { draft, edit, field } from "../state/draft.ts";
import { addressedConversation } from "../state/recipient.ts";
import { isComposing } from "../ui/keys.ts";

const typedName = computed(() => /^\/(\S*)$/.exec(draft.value.text)?.[1]?.toLowerCase());

const optionId = (index: number) => `command-${index}`;

function complete({ name }: SlashCommand): void {
  edit({ text: `/${name} ` });
  field.current?.focus();
}

function Commands({ commands, typed }: { commands: SlashCommand[]; typed: string }) {
  const list = useRef<HTMLDivElement>(null);
  const active = useSignal(0);
  const dismissed = useSignal(false);
  const index = Math.min(active.value, commands.length - 1);
  useLayoutEffect(() => {
    const [input, command] = [field.current, commands[index]];
    if (!input || !command || dismissed.value) return;
    const press = (event: KeyboardEvent) => {
      const { key, target, shiftKey } = event;
      if (target !== input || shiftKey || isComposing(event)) return;
      // Enter sends a command that is typed out.
      if (key === "Tab" || (key === "Enter" && command.name.toLowerCase() !== typed)) complete(command);
      else if (key === "ArrowDown") active.value = (index + 1) % commands.length;
      else if (key === "ArrowUp") active.value = (index || commands.length) - 1;
      else if (key === "Escape") dismissed.value = true;
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    const option = document.getElementById(optionId(index));
    // `scrollIntoView` could scroll the app's page as well.
    list.current?.scrollTo(0, (option?.offsetTop ?? 0) - list.current.clientHeight / 2);
    input.setAttribute("aria-controls", "commands");
    input.setAttribute("aria-activedescendant", optionId(index));
    addEventListener("keydown", press, true);
    return () => {
      input.removeAttribute("aria-controls");
      input.removeAttribute("aria-activedescendant");
      removeEventListener("keydown", press, true);
    };
  });
  if (dismissed.value) return null;
  return (
    <div class="column">
      <div ref={list} id="commands" class="commands" role="listbox" aria-label={t("Commands")} tabIndex={0}>
        {commands.map((command, at) => (
          <button
            key={command.name}
            id={optionId(at)}
            type="button"
            role="option"
            aria-selected={at === index}
            tabIndex={-1}
            onClick={() => complete(command)}
          >
            <b>/{command.name}</b> {command.hint && <i>{command.hint}</i>} <span>{command.description}</span>
          </button>
        ))}
      </div>
    </div>
  );
}

export function SlashCommands() {
  const typed = typedName.value;
  if (typed === undefined) return null;
  const place = ({ name }: SlashCommand) => (name.toLowerCase() === typed ? -0.5 : name.toLowerCase().indexOf(typed));
  const commands = (addressedConversation.value?.commands ?? [])
    .filter(({ name }) => name.toLowerCase().includes(typed))
    .sort((one, other) => place(one) - place(other));
  return commands.length ? <Commands key={typed} commands={commands} typed={typed} /> : null;
}
