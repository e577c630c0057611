// Turns the pointer's events into clicks, ticks and drags.

import { boundsOf } from "../dom/clipping.ts";
import { CONTROLS, roleOf } from "../dom/roles.ts";
import { closest, contains, isAlive, isTag, type Point } from "../dom/tree.ts";
import { isPicker } from "./choices.ts";
import { DropPlace } from "./drop-place.ts";
import { Hovers } from "./hover.ts";
import type { Draft, Journal } from "./journal.ts";
import { heldKeys, textFieldAround } from "./keyboard.ts";
import { choosePressed, controlOf, isOnScrollbar, needsPlace, placeIn, stateOf } from "./pressed.ts";
import { chooseTarget } from "./targets.ts";

/** A pointer that has gone further than this was dragged. */
const CLICK_PX = { mouse: 5, touch: 12 };
/** A click that comes this soon after the pointer's or a key's event is a part of that. */
const SAME_INPUT_MS = 1000;
/** An app may take this long to draw a toggle's new state. */
const TOGGLE_MS = 100;
const BUTTONS = [undefined, "middle", "right"] as const;

interface Press {
  draft: Draft;
  hovers: Draft[];
  hit: Element;
  start: Point;
  latest: Point;
  box: DOMRect;
  /** The length of the pointer's way. */
  travelled: number;
  dropPlace: DropPlace;
  selection: string;
  isNativeDrag: boolean;
}

const pointOf = ({ clientX, clientY }: MouseEvent): Point => ({ x: clientX, y: clientY });

const distance = (from: Point, to: Point) => Math.hypot(to.x - from.x, to.y - from.y);

const selectionIn = (element: Element) => String(element.ownerDocument.getSelection() ?? "");

export class Pointer {
  private journal: Journal;
  private hovers = new Hovers();
  private press: Press | undefined;
  /** A second click on one element, until it is known whether the two are a double click. */
  private repeat: Draft | undefined;
  private releasedAt = Number.NEGATIVE_INFINITY;

  constructor(journal: Journal) {
    this.journal = journal;
  }

  over(event: PointerEvent, target: Element): void {
    if (!event.buttons && event.pointerType === "mouse") this.hovers.enter(target);
  }

  down(event: PointerEvent, hit: Element): void {
    const { journal } = this;
    journal.settle();
    this.press = undefined;
    const field = controlOf(hit.closest("select,label") ?? hit);
    // What is chosen in these is the step.
    if (!event.isPrimary || event.button > 2 || isOnScrollbar(hit, event) || (isPicker(field) && !event.button)) return;
    // The element of a press that came before the recorder may have gone.
    const places = isAlive(hit) ? this.hovers.takeFor(hit) : [];
    const hovers = places.map((place) => journal.draft("hover", chooseTarget(place, journal.host)));
    const draft = this.draftClick(event, hit);
    const [element, start] = [draft.element as Element, pointOf(event)];
    this.press = {
      draft,
      hovers,
      hit,
      start,
      latest: start,
      box: boundsOf(element),
      travelled: 0,
      dropPlace: new DropPlace(element, start),
      selection: selectionIn(hit),
      isNativeDrag: false,
    };
    journal.watchAfter(draft);
    if (closest(controlOf(element), (outer) => outer.matches(":disabled:not(fieldset),[aria-disabled=true]"))) {
      journal.note("disabled", `${draft.row.element} is disabled`);
    }
  }

  move(event: PointerEvent): void {
    if (!this.press || !event.isPrimary) return;
    this.press.travelled += distance(this.press.latest, pointOf(event));
    this.press.latest = pointOf(event);
  }

  up(event: PointerEvent): void {
    this.releasedAt = event.timeStamp;
    const { press } = this;
    if (!press || !event.isPrimary) return;
    this.press = undefined;
    const end = pointOf(event);
    const limit = event.pointerType === "mouse" ? CLICK_PX.mouse : CLICK_PX.touch;
    const hasMoved = distance(press.start, end) > limit || press.travelled > 10 * limit;
    if (!hasMoved || this.isShakyClick(press, end)) return void this.commitClick(press);
    const selection = selectionIn(press.hit);
    const selectsText =
      !!textFieldAround(press.hit) || (!!selection && selection !== press.selection && !press.draft.row.changedPage);
    if (selectsText) return void this.journal.abandon(press.draft);
    const target = event.composedPath()[0] as Element | undefined;
    const item = target && closest(target, (outer) => /^(option|menuitem)/.test(roleOf(outer)));
    if (!item || !press.draft.element?.matches("[aria-haspopup],[role=combobox]"))
      return void this.commitDrag(press, event);
    // A menu that opens on the press takes the release as a click on its item.
    this.commitClick(press);
    this.journal.commit(this.journal.watchAfter(this.draftClick(event, item)));
  }

  /** The browser has taken the pointer over, to scroll or for a drag of its own. */
  cancel(): void {
    if (!this.press || this.press.isNativeDrag) return;
    this.journal.abandon(this.press.draft);
    this.press = undefined;
  }

  /** A screen reader or a voice control clicks without a pointer. */
  click(event: PointerEvent, target: Element): void {
    const isOfKey = this.journal.host.steps.now() - this.journal.lastKeyAt < SAME_INPUT_MS;
    if (this.press || isOfKey || event.timeStamp - this.releasedAt < SAME_INPUT_MS || isPicker(target)) return;
    // A label passes any click on to its control as a trusted one, also an agent's.
    if ((target as HTMLInputElement).labels?.length || this.journal.host.steps.latest?.by === "agent") return;
    this.journal.settle();
    this.journal.commit(this.journal.watchAfter(this.draftClick(event, target)));
  }

  doubleClick(): void {
    const { journal, repeat } = this;
    const first = journal.last;
    if (!repeat || !first) return;
    this.repeat = undefined;
    first.row.step.do = "dblclick";
    first.row.changedPage = first.row.changedPage || undefined;
    journal.extend(journal.watchAfter(first));
  }

  /** The browser's own menu swallows the release. A long touch and a Mac's Control-click also open it. */
  contextMenu(event: MouseEvent): void {
    const { press } = this;
    if (!press) return;
    this.press = undefined;
    const { step } = press.draft.row;
    if (!step.button && event.ctrlKey) step.modifiers = undefined;
    Object.assign(step, { do: "click", button: "right" });
    this.commitClick(press);
  }

  dragStart(): void {
    if (this.press) this.press.isNativeDrag = true;
  }

  /** Returns whether the drop ended a drag that began in the page. */
  drop(event: DragEvent): boolean {
    const { press } = this;
    if (!press?.isNativeDrag) return false;
    this.press = undefined;
    this.commitDrag(press, event);
    return true;
  }

  /** A list may have been sorted on the way, though nothing took the drop. */
  dragEnd(event: DragEvent): void {
    if (this.press?.draft.row.changedPage) this.drop(event);
    else if (this.press) this.journal.abandon(this.press.draft);
    this.press = undefined;
  }

  private draftClick(event: MouseEvent, hit: Element): Draft {
    const choice = choosePressed(hit, this.journal.host);
    const [button, modifiers] = [BUTTONS[event.button], heldKeys(event).join("+") || undefined];
    const { late } = this.journal;
    const state = stateOf(choice.element);
    const stateBefore = late && state !== undefined ? (hit === choice.element ? late.checked : undefined) : state;
    const isOn = button || modifiers ? undefined : stateBefore;
    const isToggled = isOn === false || (isOn && roleOf(controlOf(choice.element)) !== "radio");
    const draft = this.journal.draft(isToggled ? (isOn ? "uncheck" : "check") : "click", choice);
    const at = !isToggled && needsPlace(choice) ? placeIn(boundsOf(choice.element), pointOf(event)) : undefined;
    Object.assign(draft.row.step, { button, modifiers, at });
    return draft;
  }

  /** A press that slid a little and ended on its own button, which has stayed in place. */
  private isShakyClick({ draft: { element }, box }: Press, end: Point): boolean {
    if (!element || !CONTROLS.has(roleOf(element)) || roleOf(element) === "slider" || !placeIn(box, end)) return false;
    return isAlive(element) && distance(box, boundsOf(element)) < CLICK_PX.mouse;
  }

  private commitHovers({ hovers, draft }: Press): void {
    for (const hover of hovers) {
      draft.row.notReplayable ??= hover.row.notReplayable && "it shows only on a hover that has no target";
      if (!hover.row.notReplayable) this.journal.commit(hover);
    }
  }

  private commitClick(press: Press): void {
    const { journal } = this;
    const { draft, hit } = press;
    const { step } = draft.row;
    const last = journal.last;
    const isPlain = step.do === "click" && !step.button;
    // A click in the field that is being typed into only moves the caret.
    const movesCaret = last?.row.step.do === "fill" && last.element === draft.element && !draft.row.changedPage;
    if (isPlain && movesCaret && textFieldAround(hit) && roleOf(hit) !== "combobox") return void journal.abandon(draft);
    const isRepeat =
      isPlain &&
      last?.row.step.do === "click" &&
      !last.row.step.button &&
      !!last.element &&
      contains(last.element, hit);
    if (isRepeat) {
      this.repeat = draft;
      return void journal.afterEvent(() => {
        if (this.repeat !== draft) return;
        this.repeat = undefined;
        this.commitHovers(press);
        journal.commit(draft);
      });
    }
    this.commitHovers(press);
    journal.commit(draft);
    if (step.do !== "click") setTimeout(() => this.confirmToggle(draft), TOGGLE_MS);
  }

  /** A `check` fails if the app does not keep it, where the human's click went through. */
  private confirmToggle(draft: Draft): void {
    const { element, row } = draft;
    if (!element || !isAlive(element) || this.journal.last !== draft) return;
    if (stateOf(element) === (row.step.do === "check")) return;
    row.step.do = "click";
    this.journal.commit(draft);
  }

  private commitDrag(press: Press, event: MouseEvent): void {
    const { draft, start, box, hit } = press;
    const end = pointOf(event);
    const destination = press.dropPlace.destination(end, event.view?.document ?? hit.ownerDocument, this.journal.host);
    const isOwnCorner = !draft.row.step.text || !draft.element?.firstElementChild;
    Object.assign(draft.row.step, { do: "drag", at: isOwnCorner ? placeIn(box, start) : undefined }, destination);
    if (!destination) draft.row.notReplayable ??= "the place where it ended has no target";
    const isDrawing = isTag(hit, "canvas") && press.travelled > 1.2 * distance(start, end) + 20;
    if (isDrawing) draft.row.notReplayable ??= "it was no straight line";
    this.commitHovers(press);
    this.journal.extend(draft);
  }
}
