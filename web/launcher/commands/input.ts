import type { Step } from "../../protocol/index.ts";
import { valueOf as fieldValue } from "../dom/aria.ts";
import { contains, deepActiveElement } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { act, settingStep } from "./act.ts";
import { type Args, type Command, type Commands, cut, optionalText, text } from "./command.ts";
import { find, namesElement } from "./find.ts";

const refIn = (args: Args, host: Host) => host.refOf(find(args, host));

/** `true`, unless a dialog was answered on the agent's behalf: that must not pass unmentioned. */
const gesture =
  (plan: (args: Args, host: Host) => Step): Command =>
  async (args, call, host) => {
    const report = await act(call, host, () => [plan(args, host)]);
    return /\b(alert|confirm|prompt) ".*" was /.test(report) ? { ok: true, report } : true;
  };

const edit =
  (plan: (args: Args, field: Element, host: Host) => Step[], more?: (args: Args) => object): Command =>
  async (args, call, host) => {
    let field: Element | undefined;
    await act(call, host, () => {
      field = find(args, host);
      return plan(args, field, host);
    });
    // The edit may have led to another document, which has no such field.
    const value = field && (fieldValue(field) ?? (field as HTMLInputElement).checked);
    return { ok: true, editable: true, value: typeof value === "string" ? cut(value, 2000) : value, ...more?.(args) };
  };

const typing = (args: Args, field: Element, host: Host): Step[] => {
  const value = text(args, "text");
  return value ? [{ do: "type", ref: host.refOf(field), value }] : [];
};

export const input: Commands = {
  "Input.click": gesture((args, host) => ({ do: "click", ref: refIn(args, host) })),
  "Input.hover": gesture((args, host) => ({ do: "hover", ref: refIn(args, host) })),
  "Input.keyPress": gesture((args, host) => ({
    do: "press",
    ref: namesElement(args) || host.kept.selected ? refIn(args, host) : undefined,
    value: optionalText(args, "key") ?? optionalText(args, "code")?.replace(/^(Key|Digit)/, "") ?? "Enter",
  })),

  "Input.setValue": edit((args, field, host) => [settingStep(field, text(args, "value"), host)]),
  "Input.insertText": edit(typing),
  "Input.type": edit(
    (args, field, host) => [{ do: "fill", ref: host.refOf(field), value: "" }, ...typing(args, field, host)],
    (args) => ({ len: text(args, "text").length }),
  ),

  "Input.focus"(args, _call, host) {
    const element = find(args, host) as HTMLElement;
    element.focus();
    if (contains(element, deepActiveElement())) return true;
    throw new Error("The element did not take the focus. It is hidden, disabled, inert or not focusable.");
  },

  "Input.blur"(args, _call, host) {
    (find(args, host) as HTMLElement).blur();
    return true;
  },
};
