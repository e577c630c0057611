// Where the window is: floating, docked to a side, or a sheet on a phone.

import type { Host } from "../host.ts";
import { make, place } from "../ui/elements.ts";

interface Box {
  x: number;
  y: number;
  w: number;
  h: number;
  dock?: "left" | "right";
}

const MIN = { w: 320, h: 320 };
const PHONE_WIDTH = 560;
/** The resize edges lie outside the window, so it leaves them this much of the screen. */
const EDGE_WIDTH = 8;
const KEY_STEP = 24;
const EDGES = ["n", "e", "s", "w", "ne", "se", "sw", "nw"];
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

function screenSize() {
  const standards = document.compatMode === "CSS1Compat";
  return { w: standards ? document.documentElement.clientWidth : innerWidth, h: innerHeight };
}

function fitted(box: Box): Box {
  const screen = screenSize();
  const w = clamp(box.w, MIN.w, screen.w - 2 * EDGE_WIDTH);
  if (box.dock) return { ...box, x: box.dock === "left" ? 0 : screen.w - w, y: 0, w, h: screen.h };
  const h = clamp(box.h, MIN.h, screen.h - 2 * EDGE_WIDTH);
  const x = clamp(box.x, EDGE_WIDTH, screen.w - w - EDGE_WIDTH);
  return { x, y: clamp(box.y, EDGE_WIDTH, screen.h - h - EDGE_WIDTH), w, h };
}

/** Above the launcher's button. */
function firstBox(): Box {
  const screen = screenSize();
  const [w, h] = [420, Math.min(680, screen.h - 88)];
  return { x: screen.w - w - 16, y: screen.h - h - 72, w, h };
}

function resized(from: Box, edge: string, dx: number, dy: number): Box {
  const grown = (less: string, more: string, by: number) => (edge.includes(more) ? by : edge.includes(less) ? -by : 0);
  const w = Math.max(MIN.w, from.w + grown("w", "e", dx));
  const h = Math.max(MIN.h, from.h + grown("n", "s", dy));
  const x = edge.includes("w") ? from.x + from.w - w : from.x;
  const y = edge.includes("n") ? from.y + from.h - h : from.y;
  return { ...from, x, y, w, h };
}

export class Placement {
  constructor(
    private host: Host,
    private frame: HTMLElement,
    private onMoved: () => void,
  ) {
    for (const edge of EDGES) {
      const handle = frame.appendChild(make("div", { class: "edge", "data-edge": edge }));
      this.onDrag(handle, (from, dx, dy) => resized(from, edge, dx, dy));
    }
    const apply = () => this.apply();
    host.always("resize", apply);
    for (const type of ["resize", "scroll"]) visualViewport?.addEventListener(type, apply);
  }

  get box(): Box {
    const kept = this.host.kept.windowBox as Box | undefined;
    return kept && [kept.x, kept.y, kept.w, kept.h].every(Number.isFinite) ? kept : firstBox();
  }

  set box(box: Box | undefined) {
    this.host.kept.windowBox = box;
    this.apply();
  }

  moveBy(grip: HTMLElement): void {
    this.onDrag(grip, (from, dx, dy) => ({ x: from.x + dx, y: from.y + dy, w: from.w, h: this.box.h }));
    this.host.on(grip, "keydown", (event: KeyboardEvent) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      const [from, dx, dy] = [fitted(this.box), arrow[0] * KEY_STEP, arrow[1] * KEY_STEP];
      const moved = { x: from.x + dx, y: from.y + dy, w: from.w, h: this.box.h };
      this.settle(event.shiftKey ? resized(from, from.dock === "right" ? "w" : "se", dx, dy) : moved);
    });
  }

  toggleDock(): void {
    const { dock, ...box } = this.box;
    this.box = dock ? box : { ...box, dock: box.x + box.w / 2 < screenSize().w / 2 ? "left" : "right" };
  }

  apply(): void {
    const { frame } = this;
    const view = visualViewport ?? { width: innerWidth, height: innerHeight, scale: 1, offsetLeft: 0, offsetTop: 0 };
    const phone = view.width * view.scale <= PHONE_WIDTH;
    // A page without a viewport tag is shown zoomed out; the sheet undoes that.
    const scale = phone ? Math.min(view.scale, 1) : 1;
    frame.dataset.layout = phone ? "phone" : (this.box.dock ?? "floating");
    frame.style.transform = scale < 1 ? `scale(${1 / scale})` : "";
    // The visual viewport ends above the on-screen keyboard.
    const gap = view.height * scale > 600 ? view.height * 0.1 : 0;
    const sheet = {
      x: view.offsetLeft,
      y: view.offsetTop + gap,
      w: view.width * scale,
      h: (view.height - gap) * scale,
    };
    place(frame, phone ? sheet : fitted(this.box));
    this.onMoved();
  }

  /** A docked window keeps its floating place and height, to return to. */
  private settle(box: Box) {
    this.box = box.dock ? { ...this.box, w: fitted(box).w } : fitted(box);
  }

  private onDrag(handle: HTMLElement, dragged: (from: Box, dx: number, dy: number) => Box) {
    let start: { box: Box; x: number; y: number } | null = null;
    this.host.on(handle, "pointerdown", (event: PointerEvent) => {
      if (event.button !== 0 || this.frame.dataset.layout === "phone") return;
      start = { box: fitted(this.box), x: event.clientX, y: event.clientY };
      handle.setPointerCapture(event.pointerId);
      this.frame.classList.add("dragged");
    });
    this.host.on(handle, "pointermove", ({ clientX, clientY }: PointerEvent) => {
      if (!start || (clientX === start.x && clientY === start.y)) return;
      this.settle(dragged(start.box, clientX - start.x, clientY - start.y));
    });
    for (const type of ["pointerup", "pointercancel"]) {
      this.host.on(handle, type, () => {
        start = null;
        this.frame.classList.remove("dragged");
      });
    }
  }
}
