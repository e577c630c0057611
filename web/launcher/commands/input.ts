import { valueOf as fieldValue } from "../dom/aria.ts";
import { type FieldStep, setting } from "../engine/input/setting.ts";
import type { InputStep } from "../engine/step-handlers.ts";
import type { Host } from "../host.ts";
import { type Args, type Command, type Commands, done, excerpt, optionalText, text } from "./command.ts";
import { loadEngine, perform } from "./engine.ts";
import { find, namesElement } from "./find.ts";

const gesture =
  (plan: (args: Args, host: Host) => [Element | null, InputStep]): Command =>
  async (args, call, host) => {
    if (call.carried) return done(host.dialogs.take());
    const { dialogs, notes } = await perform(...plan(args, host), call, host, true);
    // The notes tell of what the page does not show, such as a download or a console error.
    return notes.length
      ? { ok: true, notes: notes.map((note) => note.text), dialogs: dialogs.length ? dialogs : undefined }
      : done(dialogs);
  };

const edit =
  (plan: (args: Args, field: Element) => FieldStep[], more?: (args: Args) => object): Command =>
  async (args, call, host) => {
    const named = find(args, host);
    const inputs = plan(args, named);
    const dialogs = [];
    for (const input of inputs) dialogs.push(...(await perform(...input, call, host)).dialogs);
    const field = inputs.at(-1)?.[0] ?? named;
    const value = fieldValue(field) ?? (field as HTMLInputElement).checked;
    return {
      ok: true,
      editable: true,
      value: typeof value === "string" ? excerpt(value, 2000) : value,
      dialogs: dialogs.length ? dialogs : undefined,
      ...more?.(args),
    };
  };

const typing = (args: Args, field: Element): FieldStep[] =>
  text(args, "text") ? [[field, { do: "type", value: text(args, "text") }]] : [];

function keyOf(args: Args): string {
  const code = optionalText(args, "code")?.replace(/^(?:Key|Digit)(.)$/, (_, key) => key.toLowerCase());
  return optionalText(args, "key") ?? code ?? "Enter";
}

export const input: Commands<"Input"> = {
  "Input.click": gesture((args, host) => [find(args, host), { do: "click" }]),
  "Input.hover": gesture((args, host) => [find(args, host), { do: "hover" }]),
  "Input.keyPress": gesture((args, host) => [
    namesElement(args) || host.kept.selected ? find(args, host) : null,
    { do: "press", value: keyOf(args) },
  ]),

  "Input.setValue": edit((args, field) => [setting(field, text(args, "value"))]),
  "Input.insertText": edit(typing),
  "Input.type": edit(
    (args, field) => [[field, { do: "fill", value: "" }], ...typing(args, field)],
    (args) => ({ len: text(args, "text").length }),
  ),

  async "Input.focus"(args, _call, host) {
    if ((await loadEngine(host)).focus(find(args, host))) return true;
    throw new Error("The element did not take the focus. It is hidden, disabled, inert or not focusable.");
  },

  async "Input.blur"(args, _call, host) {
    (await loadEngine(host)).blur(find(args, host));
    return true;
  },
};
