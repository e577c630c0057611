// What the human sees while picking: an outline with a label, and a bar with the prompt.

import type { Rect } from "../../protocol/index.ts";
import { keepPopoverOpen } from "../dom/popover.ts";
import { isAlive, isFrame, rectOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { adopt, make, place } from "../ui/elements.ts";
import { language, say, speakAs, type Word } from "../ui/words.ts";

const STYLES = `
.picker, .picker * { pointer-events: none; }
.picker > * { position: fixed; }
.picker .outline { border-radius: 2px; outline: 2px solid #5f57ee; background: rgb(95 87 238 / 0.14); box-shadow: 0 0 0 3px #fff9; }
.picker .label {
  max-width: min(420px, 96vw); padding: 2px 7px; border-radius: 5px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis;
  font: 600 11px/18px ui-monospace, Menlo, Consolas, monospace; background: #4f46e5; color: #fff;
}
.picker .label span { margin-left: 8px; font-weight: 400; }
.picker .sheet ~ .label span { margin-left: 0; }
.picker .cover { pointer-events: auto; }
.aiti.picker .sheet { position: fixed; inset: 0; border-radius: 0; pointer-events: auto; touch-action: none; cursor: crosshair; }
.shield { all: initial; position: fixed; z-index: 2147483647; }
.picker .prompt {
  transform-origin: 100% 100%; display: flex; align-items: center; gap: 16px; width: max-content;
  padding: 10px 10px 10px 14px; border-radius: 12px; background: var(--surface); box-shadow: var(--shadow); outline: none;
}
.picker .prompt b { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 6; overflow: hidden; overflow-wrap: anywhere; font-weight: 620; }
.picker .prompt small { font-size: 12px; color: var(--muted); }
.picker .prompt button { pointer-events: auto; }
.picker .prompt kbd { margin-left: 6px; font: inherit; font-weight: 400; color: var(--muted); }
`;

type Words = Record<"title" | "keys" | "touch", Word>;

const ELEMENT_WORDS: Words = { title: "pickTitle", keys: "pickKeys", touch: "pickTouch" };
export const AREA_WORDS: Words = { title: "areaTitle", keys: "areaKeys", touch: "areaTouch" };

const LABEL_HEIGHT = 26;
const BAR_MARGIN = 16;
const BAR_WIDTH = 480;
let styled = false;

function boxOf(element: Element) {
  const { x, y, width, height } = rectOf(element);
  return { x, y, w: width, h: height };
}

function caption(element: Element) {
  const classes = [...element.classList].slice(0, 2).map((name) => `.${name}`);
  const foreign = isFrame(element) && !element.contentDocument ? ` (${say("foreignFrame")})` : "";
  const id = element.getAttribute("id");
  return element.localName + (id ? `#${id}` : classes.join("")) + foreign;
}

export class Overlay {
  target: Element | null = null;
  /** Outlined where there is no target. */
  area: Rect | null = null;
  readonly bar: HTMLElement;
  private cancel: HTMLElement;
  private outline = make("div", { class: "outline", hidden: "" });
  private label = make("div", { class: "label", hidden: "", "aria-live": "polite" });
  private element = make("div", { class: "aiti picker" }, this.outline, this.label);
  private covers = new Map<Element, HTMLElement>();

  constructor(host: Host, prompt: string, words = ELEMENT_WORDS) {
    speakAs(host.ui);
    this.element.lang = language();
    const touch = matchMedia("(hover: none)").matches;
    const hint = make("small", {}, say(touch ? words.touch : words.keys));
    const shortcut = touch ? "" : make("kbd", { "aria-hidden": "true" }, "Esc");
    this.cancel = make("button", { type: "button", class: "action", tabindex: "-1" }, say("cancel"), shortcut);
    const text = make("div", {}, make("b", {}, prompt || say(words.title)), hint);
    this.bar = make("div", { class: "prompt", role: "status", tabindex: "-1" }, text, this.cancel);
    this.element.append(this.bar);
    if (!styled) adopt(host, STYLES);
    styled = true;
    host.ui.shadowRoot?.append(this.element);
    this.draw();
  }

  isCancel(event: Event): boolean {
    return event.composedPath().includes(this.cancel);
  }

  /** Events inside these cannot be heard, so a cover catches them and the element is picked as a whole. */
  cover(opaque: Element[]): void {
    for (const element of opaque.filter((each) => !this.covers.has(each))) {
      const cover = make("div", { class: "cover" });
      place(cover, boxOf(element));
      this.covers.set(element, cover);
      this.element.prepend(cover);
    }
    for (const [element, cover] of this.covers) cover.hidden = !opaque.includes(element);
  }

  /** Lays a sheet over the whole page, so that a drag neither scrolls it nor ends at a frame's edge. */
  coverPage(): HTMLElement {
    const sheet = make("button", { type: "button", class: "sheet", tabindex: "-1", "aria-hidden": "true" });
    keepPopoverOpen(sheet);
    this.element.prepend(sheet);
    return sheet;
  }

  remove(): void {
    this.element.remove();
  }

  /** In the corner of what the screen shows, and at its true size, however the page is zoomed. */
  private placeBar() {
    const { offsetLeft, offsetTop, width, height, scale } = visualViewport as VisualViewport;
    const gap = BAR_MARGIN / scale;
    Object.assign(this.bar.style, {
      left: `${offsetLeft + width - gap}px`,
      top: `${offsetTop + height - gap}px`,
      maxWidth: `${Math.min(BAR_WIDTH, width * scale - 2 * BAR_MARGIN)}px`,
      transform: `translate(-100%, -100%) scale(${1 / scale})`,
    });
  }

  private draw() {
    if (!this.element.parentNode) return;
    requestAnimationFrame(() => this.draw());
    this.placeBar();
    for (const [element, cover] of this.covers) if (isAlive(element)) place(cover, boxOf(element));
    if (this.target && !isAlive(this.target)) this.target = null;
    const box = this.target ? boxOf(this.target) : this.area;
    this.outline.hidden = this.label.hidden = !box;
    if (!box) return;

    const [name, size] = [this.target ? caption(this.target) : "", `${Math.round(box.w)} × ${Math.round(box.h)}`];
    if (this.label.textContent !== name + size) this.label.replaceChildren(name, make("span", {}, size));
    place(this.outline, box);
    const below = Math.min(box.y + box.h + 4, innerHeight - LABEL_HEIGHT);
    this.label.style.top = `${box.y >= LABEL_HEIGHT ? box.y - LABEL_HEIGHT : below}px`;
    this.label.style.left = `${Math.max(2, Math.min(box.x - 2, innerWidth - this.label.offsetWidth - 2))}px`;
  }
}
