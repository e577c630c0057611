// Turns keys into steps. All that is typed into one field becomes one `fill`, and any other key a `press`.

import { editorText } from "../dom/aria.ts";
import { editContextOf, isEditingHost, roleOf } from "../dom/roles.ts";
import { MASK } from "../dom/secrets.ts";
import { isKeyCatcher } from "../dom/shell.ts";
import { withValue } from "../dom/step-rows.ts";
import { isTag } from "../dom/tree.ts";
import type { StepEntry } from "../host.ts";
import { isPicker } from "./choices.ts";
import type { Draft, Journal } from "./journal.ts";
import { concealValue, isPrivate } from "./secret-entry.ts";
import { chooseTarget } from "./targets.ts";

const TEXT_TYPES = /^(text|search|email|url|tel|password|number)$/;
const NO_STEPS = /^(Control|Shift|Alt|AltGraph|Meta|OS|Fn|\w+Lock|Dead|Process|Unidentified|Compose|Audio.*|Media.*)$/;
const LEAVING_KEYS = /^(Enter|Tab|Escape)$/;
const CARET_KEYS = /^(ArrowLeft|ArrowRight|Home|End)$/;
const LINE_KEYS = /^(ArrowUp|ArrowDown|PageUp|PageDown)$/;
const EDITING_CHORDS = /^Mod\+(Shift\+)?[acvxyz]$/i;
/** The browser's own, unless the app takes them. */
const BROWSER_CHORDS = /^(Mod\+(Shift\+)?([cfijlnrtw\d=+-]|Tab)|Mod\+Alt\+.*|(\w+\+)?F(5|11|12)|Alt\+(Arrow\w+|Tab))$/i;
/** What an editor holds beside plain lines, and so what a `fill` would lose. */
const BEYOND_TEXT = "strong,b,em,i,u,a,img[src],ul,ol,h1,h2,h3,table,blockquote,.cm-gap";
const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

/** The system's shortcut key is `Mod`, so that a step from a Mac replays elsewhere. */
export function heldKeys({ ctrlKey, metaKey, altKey, shiftKey }: MouseEvent | KeyboardEvent): string[] {
  const [mod, other] = IS_APPLE ? [metaKey, ctrlKey && "Control"] : [ctrlKey, metaKey && "Meta"];
  return [mod && "Mod", other, altKey && "Alt", shiftKey && "Shift"].filter((name) => typeof name === "string");
}

export function textFieldAround(element: Element): Element | undefined {
  if (isTag(element, "input")) return TEXT_TYPES.test(element.type) && !element.readOnly ? element : undefined;
  if (isTag(element, "textarea")) return element.readOnly ? undefined : element;
  let outer: Element | null = element;
  while ((outer as HTMLElement | null)?.isContentEditable && outer?.parentElement?.isContentEditable)
    outer = outer.parentElement;
  return outer && ((outer as HTMLElement).isContentEditable || editContextOf(outer)) ? outer : undefined;
}

const contentOf = (field: Element) => (field as HTMLInputElement).value ?? editorText(field);

/** AltGr, and Option on a Mac, make characters. */
function isCharacter(event: KeyboardEvent): boolean {
  const { key, ctrlKey, metaKey, altKey } = event;
  const isShortcut = metaKey || (IS_APPLE ? ctrlKey : ctrlKey !== altKey && !event.getModifierState("AltGraph"));
  return [...key].length === 1 && !isShortcut;
}

function chordOf(event: KeyboardEvent): string {
  const key = event.key === " " ? "Space" : event.key;
  return isCharacter(event) && event.key !== " " ? key : [...heldKeys(event), key].join("+");
}

/** A terminal shows no prompt's secrets, and a closed shadow root no field, so what is typed there may be a password. */
const hidesItsText = (element: Element) =>
  isKeyCatcher(element) ||
  (element.localName.includes("-") &&
    !element.shadowRoot &&
    !element.hasAttribute("tabindex") &&
    !isEditingHost(element));

export class Keyboard {
  private journal: Journal;
  /** The field whose `beforeinput` has come. An agent's or the app's `execCommand` sends none. */
  private edited: Element | undefined;
  /** The text as the browser made it, before the app could clear the field. */
  private entered: string | undefined;
  /** A `fill` that has no text yet, so that a key and its `beforeinput` share one search. */
  private unfilled: { draft: Draft; after: StepEntry | undefined } | undefined;

  constructor(journal: Journal) {
    this.journal = journal;
  }

  keyDown(event: KeyboardEvent, target: Element): void {
    const { journal } = this;
    journal.settle();
    journal.lastKeyAt = journal.host.steps.now();
    if (!event.key || event.isComposing || NO_STEPS.test(event.key)) return;
    const chord = chordOf(event);
    if (BROWSER_CHORDS.test(chord) && !EDITING_CHORDS.test(chord)) return void this.pressIfTaken(event, target);
    if (hidesItsText(target) && (isCharacter(event) || /^(Backspace|Delete)$/.test(chord)))
      return void this.typeUnseen(target);
    const field = hidesItsText(target) ? undefined : textFieldAround(target);
    if (field) return void this.keyInField(event, field, chord);
    if (isPicker(target) && !LEAVING_KEYS.test(event.key)) return;
    if (isCharacter(event) && isPrivate(target, journal.host)) return void this.typeUnseen(target);
    if (EDITING_CHORDS.test(chord)) return void this.pressIfTaken(event, target);
    journal.commit(journal.watchAfter(this.draftPress(event, target)));
  }

  beforeInput(event: InputEvent, target: Element): void {
    if (hidesItsText(target)) return void this.typeUnseen(target);
    const field = textFieldAround(target);
    // Enter in a one-line field is announced as a line break, and changes nothing.
    if (!field || (isTag(field, "input") && event.inputType === "insertLineBreak")) return;
    this.journal.settle();
    // Its `input` event has the text.
    if (this.journal.late) return;
    const before = contentOf(field);
    const draft = this.draftFill(field);
    this.edited = field;
    this.journal.afterEvent(() => {
      if (contentOf(field) !== before || (this.entered ?? before) !== before) this.commitFill(draft, field);
      this.entered = this.edited = undefined;
    });
  }

  input(event: InputEvent, target: Element): void {
    const field = hidesItsText(target) ? undefined : textFieldAround(target);
    if (!field || !event.isTrusted) return;
    if (this.journal.late) {
      this.commitFill(this.draftFill(field), field, this.journal.late.value);
    } else if (field === this.edited) this.entered = contentOf(field);
    // The browser's autofill and a number's arrows announce nothing.
    else if (!event.inputType) {
      this.journal.settle();
      this.commitFill(this.draftFill(field), field);
    }
  }

  private keyInField(event: KeyboardEvent, field: Element, chord: string): void {
    const { journal } = this;
    const hasLines = !isTag(field, "input");
    const hasList = field.matches("[aria-expanded=true],[aria-activedescendant]");
    const before = journal.late?.value ?? contentOf(field);
    const movesCaret = CARET_KEYS.test(event.key) ? !!before : LINE_KEYS.test(event.key) && hasLines && !hasList;
    if (movesCaret) return;
    const deletes = /^(Backspace|Delete)$/.test(event.key) && !!before;
    const breaksLine = hasLines && /^(Shift\+)?Enter$/.test(chord);
    if (!isCharacter(event) && !deletes && !breaksLine && !EDITING_CHORDS.test(chord)) {
      return void journal.commit(journal.watchAfter(this.draftPress(event, field)));
    }
    // An editor or a mask may cancel the key and edit by itself. A chat sends on Enter, and a comma may end a tag.
    const fill = this.draftFill(field);
    const mayBeCommand = breaksLine || (isCharacter(event) && !!before && !isPrivate(field, journal.host));
    const press = mayBeCommand ? this.draftPress(event, field) : undefined;
    if (press && breaksLine) journal.watchAfter(press);
    journal.afterEvent(() => {
      if (!event.defaultPrevented) return;
      const after = contentOf(field);
      const wasCommand = breaksLine ? after.length <= before.length : !after;
      if (press && wasCommand) journal.commit(journal.watchAfter(press));
      else if (after !== before) this.commitFill(fill, field);
    });
  }

  private pressIfTaken(event: KeyboardEvent, target: Element): void {
    const draft = this.draftPress(event, target);
    this.journal.afterEvent(() => event.defaultPrevented && this.journal.commit(this.journal.watchAfter(draft)));
  }

  private draftPress(event: KeyboardEvent, focus: Element): Draft {
    const { journal } = this;
    const { last, host } = journal;
    const lastStep = last?.row.step;
    // A replay has the focus there already, and a search at each key would slow a large page.
    const keepsFocus =
      last?.element === focus &&
      /^(fill|type|press)$/.test(lastStep?.do ?? "") &&
      !/Tab$/.test(lastStep?.do === "press" ? String(lastStep.value) : "");
    const isPage = focus.matches("html,body") && focus.ownerDocument === document;
    const choice = keepsFocus || isPage ? undefined : chooseTarget(focus, host);
    const draft = journal.draft("press", choice);
    if (keepsFocus && last)
      Object.assign(draft.row, {
        element: last.row.element,
        notReplayable: lastStep?.do === "press" ? last.row.notReplayable : undefined,
      });
    draft.row.step.value = chordOf(event);
    return { ...draft, element: focus };
  }

  /** The step that the typing in this field continues, or a new one. */
  private draftFill(field: Element): Draft {
    const { last, host } = this.journal;
    if (last?.element === field && last.row.step.do === "fill") return last;
    if (this.unfilled?.draft.element !== field || this.unfilled.after !== host.steps.latest) {
      this.unfilled = { draft: this.journal.draft("fill", chooseTarget(field, host)), after: host.steps.latest };
    }
    return this.unfilled.draft;
  }

  private commitFill(draft: Draft, field: Element, text = contentOf(field)): void {
    const { journal } = this;
    const { last, host } = journal;
    const { row } = draft;
    // The click that gave a plain field the focus is a part of filling it.
    const click = last?.element === field && last.row.step.do === "click" ? last.row : undefined;
    const isPlain = /^(textbox|searchbox|spinbutton)$/.test(roleOf(field)) && !field.hasAttribute("aria-haspopup");
    if (click && isPlain && !click.step.button && !click.step.modifiers && !click.step.dialog) row.id = click.id;
    draft.targetFault ??= { reason: row.notReplayable };
    row.notReplayable = draft.targetFault.reason;
    if (row.secret || isPrivate(field, host)) concealValue(row, field);
    else withValue(row, text || (this.entered ?? ""), host);
    if (field.querySelector(BEYOND_TEXT))
      row.notReplayable ??= "the editor holds more than the plain text that it shows";
    journal.extend(journal.watchAfter(draft));
  }

  private typeUnseen(target: Element): void {
    const { journal } = this;
    const { last, host } = journal;
    const goesOn = last?.element === target && last.row.step.do === "type";
    const draft = goesOn ? last : journal.draft("type", chooseTarget(target, host));
    draft.row.step.value = MASK;
    draft.row.notReplayable = "what is typed there cannot be told from a secret, and is masked";
    journal.extend(journal.watchAfter(draft));
  }
}
