// A picture to draw on, with a mouse, a finger, a stylus or the keyboard.

import { type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { scaled } from "./canvas.ts";
import { t } from "./texts.ts";

/** As shares of the picture's width and height. */
type Point = { x: number; y: number };
export type Stroke = Point[];

const KEY_STEP = 0.025;
const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -KEY_STEP, y: 0 },
  ArrowRight: { x: KEY_STEP, y: 0 },
  ArrowUp: { x: 0, y: -KEY_STEP },
  ArrowDown: { x: 0, y: KEY_STEP },
};

const inside = ({ x, y }: Point) => ({ x: Math.max(0, Math.min(x, 1)), y: Math.max(0, Math.min(y, 1)) });

/** Red with a white edge, so that it shows on any colour. */
function paint(context: CanvasRenderingContext2D, strokes: Stroke[]): void {
  const { width, height } = context.canvas;
  const thickness = Math.max(3, Math.max(width, height) / 160);
  const path = new Path2D();
  for (const stroke of strokes) {
    for (const [index, { x, y }] of stroke.entries()) {
      // A line of no length is not drawn, and a tap should leave a dot.
      if (!index) path.moveTo(x * width - 0.1, y * height);
      path.lineTo(x * width, y * height);
    }
  }
  Object.assign(context, { lineCap: "round", lineJoin: "round", strokeStyle: "#ffffff", lineWidth: thickness * 1.6 });
  context.stroke(path);
  Object.assign(context, { strokeStyle: "#f01428", lineWidth: thickness });
  context.stroke(path);
}

export function withStrokes(picture: HTMLCanvasElement, strokes: Stroke[]): HTMLCanvasElement {
  const context = scaled(picture, 1);
  paint(context, strokes);
  return context.canvas;
}

export function Pen({ picture, strokes }: { picture: HTMLCanvasElement; strokes: Signal<Stroke[]> }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  /** What draws the last stroke, while it is unfinished. */
  const holder = useRef<number | "keyboard" | null>(null);
  const tip = useSignal<Point | null>(null);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d") as CanvasRenderingContext2D;
    context.drawImage(picture, 0, 0);
    paint(context, strokes.value);
  }, [picture, strokes.value]);

  const begin = (by: number | "keyboard", point: Point) => {
    holder.current = by;
    strokes.value = [...strokes.value, [point]];
  };
  const extend = (point: Point) => {
    strokes.value = [...strokes.value.slice(0, -1), [...(strokes.value.at(-1) ?? []), point]];
  };
  const lift = () => {
    holder.current = null;
  };
  const pointOf = ({ clientX, clientY }: PointerEvent) => {
    const { left, top, width, height } = (canvas.current as HTMLCanvasElement).getBoundingClientRect();
    return inside({ x: (clientX - left) / width, y: (clientY - top) / height });
  };
  const press = (event: PointerEvent) => {
    if (event.button !== 0 || !event.isPrimary) return;
    canvas.current?.setPointerCapture(event.pointerId);
    tip.value = null;
    begin(event.pointerId, pointOf(event));
  };
  const key = (event: KeyboardEvent) => {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    const from = tip.value ?? { x: 0.5, y: 0.5 };
    tip.value = inside({ x: from.x + step.x, y: from.y + step.y });
    if (!event.shiftKey) return lift();
    if (holder.current !== "keyboard") begin("keyboard", from);
    extend(tip.value);
  };
  return (
    <div class="pen" style={{ "--ratio": picture.width / picture.height, "--width": `${picture.width}px` }}>
      <canvas
        ref={canvas}
        width={picture.width}
        height={picture.height}
        tabIndex={0}
        aria-label={t("Drawing area")}
        onPointerDown={press}
        onPointerMove={(event) => holder.current === event.pointerId && extend(pointOf(event))}
        onLostPointerCapture={(event) => holder.current === event.pointerId && lift()}
        onKeyDown={key}
        onBlur={() => holder.current === "keyboard" && lift()}
      />
      {tip.value && <span class="pen-tip" style={{ left: `${tip.value.x * 100}%`, top: `${tip.value.y * 100}%` }} />}
    </div>
  );
}
