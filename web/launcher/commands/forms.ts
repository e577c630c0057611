// `self_ui` and `form_fill`: the open dialogs of a page, and their fields by label.

import type { FillFormRequest, FormResult } from "../../protocol/index.ts";
import { valueOf as fieldValue, labelOf, nameOf, roleOf, shownText, squeeze } from "../dom/aria.ts";
import { type Fit, fitTest } from "../dom/text.ts";
import { contains, isTag, isVisible, parentOf, type Root, rectOf } from "../dom/tree.ts";
import { visibleProxies } from "../dom/visibility.ts";
import { setting } from "../engine/input/setting.ts";
import type { Call, Host } from "../host.ts";
import { selectorOf } from "../picker/selector.ts";
import { type Args, excerpt, optionalText, text } from "./command.ts";
import { perform } from "./engine.ts";
import { select } from "./find.ts";

const DIALOGS = "dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true],.modal,.dialog";
const FORM_FIELDS =
  "input:not([type=hidden],[type=button],[type=submit],[type=reset],[type=image]),textarea,select," +
  "[contenteditable]:not([contenteditable=false]),[role=textbox],[role=combobox],[role=checkbox],[role=switch],[role=radio]";
const BUTTONS = "button,[role=button],input:is([type=button],[type=submit],[type=reset],[type=image])";

/** A dialog in a shadow root shows its host's children through slots. */
function shownIn(scope: Element, selector: string, host: Host): Element[] {
  const root: Root = (scope.getRootNode() as ShadowRoot).host ?? scope;
  return select(host, selector, root).filter(
    (element) => contains(scope, element) && visibleProxies(element).length > 0,
  );
}

function openDialogs(host: Host): Element[] {
  const shown = select(host, DIALOGS).filter(isVisible);
  // A class alone may name a backdrop around the real dialog, or a panel inside it.
  const declared = shown.filter((element) => /dialog/.test(roleOf(element)));
  const repeats = (element: Element) =>
    shown.some((other) => other !== element && contains(other, element)) ||
    declared.some((each) => contains(element, each));
  return shown.filter((element) => declared.includes(element) || !repeats(element));
}

function titleOf(dialog: Element, host: Host): string {
  const heading = shownIn(dialog, "h1,h2,h3,h4,h5,h6,[role=heading],[class*=title]", host)[0];
  return excerpt(labelOf(dialog) || squeeze(heading?.textContent ?? ""), 200);
}

/** Many forms only put their label beside the field. */
function captionOf(field: Element): string {
  const name = nameOf(field);
  if (labelOf(field)) return name;
  let row = parentOf(field);
  for (
    let height = 0;
    row && height < 4 && row.querySelectorAll(FORM_FIELDS).length === 1;
    height++, row = parentOf(row)
  ) {
    const label = row.querySelector("label,[class*=label]");
    if (label?.textContent.trim()) return squeeze(label.textContent);
  }
  return name || (field.getAttribute("name") ?? "");
}

function describeField(field: Element, host: Host) {
  const state = "checked" in field ? field.checked : field.getAttribute("aria-checked") === "true";
  const value = fieldValue(field);
  return {
    label: excerpt(captionOf(field), 200),
    selector: selectorOf(field),
    ref: host.refOf(field),
    type: isTag(field, "input") ? field.type : field.matches("select,textarea") ? field.localName : roleOf(field),
    value: value === undefined ? state : excerpt(value, 500),
  };
}

export function listDialogs(_args: unknown, _call: Call, host: Host) {
  const dialogs = openDialogs(host)
    .slice(0, 8)
    .map((dialog) => {
      const fields = shownIn(dialog, FORM_FIELDS, host);
      const buttons = shownIn(dialog, BUTTONS, host).filter((button) => !fields.includes(button));
      return {
        title: titleOf(dialog, host),
        fields: fields.slice(0, 20).map((field) => describeField(field, host)),
        buttons: buttons.slice(0, 10).map((button) => excerpt(nameOf(button), 200)),
        more: Math.max(0, fields.length - 20) + Math.max(0, buttons.length - 10) || undefined,
      };
    });
  return { dialogs };
}

/** As a step matches names, but a label's case and its marks, as in "Email *:", do not count. */
function labelFit(name: string, wanted: string): Fit | undefined {
  const plain = (label: string) => label.replace(/[*:：]/g, "").toLowerCase();
  return fitTest(plain(wanted))([plain(name)]);
}

/** Exact names first, else parts of names. */
function named(kind: string, wanted: string, candidates: Element[], nameFor: (element: Element) => string): Element {
  const names = new Map(candidates.map((element) => [element, nameFor(element)]));
  const fitting = (fit: Fit) => candidates.filter((each) => labelFit(names.get(each) ?? "", wanted) === fit);
  const exact = fitting("exact");
  const [only, ...others] = exact.length ? exact : fitting("part");
  if (only && !others.length) return only;
  const listed = (only ? [only, ...others] : candidates).slice(0, 20).map((each) => JSON.stringify(names.get(each)));
  const cause = only ? `Several ${kind}s match` : `No ${kind} matches`;
  throw new Error(`${cause} ${JSON.stringify(wanted)}. There are: ${listed.join(", ") || "none"}.`);
}

function chooseDialog(wanted: string | undefined, host: Host): Element | undefined {
  const dialogs = openDialogs(host);
  const area = (dialog: Element) => rectOf(dialog).width * rectOf(dialog).height;
  if (!wanted) return dialogs.sort((one, other) => area(other) - area(one))[0];
  const numbered = /^\d+$/.test(wanted) && dialogs[Number(wanted)];
  if (numbered) return numbered;
  const titled = dialogs.some((dialog) => titleOf(dialog, host).toLowerCase().includes(wanted.toLowerCase()));
  const holding = dialogs.filter((dialog) => dialog.textContent.includes(wanted));
  return (
    (!titled && holding.length === 1 && holding[0]) ||
    named("open dialog", wanted, dialogs, (each) => titleOf(each, host))
  );
}

/** A group of radio buttons goes by its legend, and any of its buttons stands for it. */
function labelled(label: string, scope: Element, host: Host): Element {
  const fields = shownIn(scope, FORM_FIELDS, host);
  const isCalled = (name: string) => labelFit(name, label) === "exact";
  const group = fields.some((field) => isCalled(captionOf(field)))
    ? undefined
    : shownIn(scope, "fieldset,[role=radiogroup]", host).find((each) => isCalled(labelOf(each)));
  const radio = group && fields.find((field) => roleOf(field) === "radio" && contains(group, field));
  return radio ?? named("field", label, fields, captionOf);
}

function fieldFor(entry: Args, scope: Element, host: Host): Element {
  const selector = optionalText(entry, "selector");
  const field = selector
    ? select(host, selector).find((element) => contains(scope, element))
    : labelled(text(entry, "label"), scope, host);
  if (!field) throw new Error(`No field matches ${JSON.stringify(selector)}. self_ui lists the fields.`);
  return field;
}

/** Many dialogs have links for buttons. */
function buttonFor(label: string, scope: Element, host: Host): Element {
  const buttons = shownIn(scope, BUTTONS, host);
  const fits = buttons.some((button) => labelFit(nameOf(button), label));
  const links = fits ? [] : shownIn(scope, "a", host).filter((link) => labelFit(shownText(link), label) === "exact");
  return named("button", label, links.length ? links : buttons, (each) =>
    links.length ? shownText(each) : nameOf(each),
  );
}

export async function fillForm(args: FillFormRequest, call: Call, host: Host) {
  const report = (result: FormResult, dialogs: string[]) => ({
    ...result,
    ...(dialogs.length && { dialogs }),
  });
  if (call.carried) return report(call.carried as FormResult, host.dialogs.take());
  const dialog = chooseDialog(optionalText(args, "dialog"), host);
  const scope = dialog ?? document.documentElement;
  const result = {
    foundDialog: !!dialog,
    title: dialog ? titleOf(dialog, host) : "",
    filled: 0,
    missed: 0,
    clicked: false,
  };
  const problems: string[] = [];
  const dialogs: string[] = [];
  const failure = () => ({ ...result, error: problems.join("\n") });

  // Each field is looked for in its turn, since a value may bring out the next.
  for (const entry of args.fields) {
    try {
      const value = text(entry, "value");
      const [field, step] = setting(fieldFor(entry, scope, host), value);
      // The name of an option is no secret. The engine judges text by its field.
      if (step.do !== "fill") host.allowInHistory(value);
      dialogs.push(...(await perform(field, step, call, host)).dialogs);
      result.filled++;
    } catch (error) {
      call.signal.throwIfAborted();
      result.missed++;
      problems.push((error as Error).message);
    }
  }
  if (result.missed) return failure();

  const label = optionalText(args, "button");
  if (!label) return report(result, dialogs);
  const clicked = { ...result, clicked: true };
  try {
    const click = await perform(buttonFor(label, scope, host), { do: "click" }, call, host, clicked);
    const invalid = click.notes.filter(({ kind }) => kind === "invalidField").map(({ text }) => text);
    const notes = click.notes.filter(({ kind }) => kind !== "invalidField").map(({ text }) => text);
    const outcome = { ...clicked, ...(invalid.length && { invalid }), ...(notes.length && { notes }) };
    return report(outcome, [...dialogs, ...click.dialogs]);
  } catch (error) {
    problems.push((error as Error).message);
    return failure();
  }
}
