// The way that a drag takes, and its pace.

import { contains, type Point, rectOf } from "../../dom/tree.ts";
import { describe } from "../describe.ts";
import type { Run } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { reveal } from "./reveal.ts";
import { aimOf, cornerOf, type Spot, spotAt, spotAtPlace, spotOn } from "./spots.ts";

/** Where a drag ends: on an element, at a place in it if one is given, or a distance away, by way of other distances. */
export type Destination = { element: Element; at: Point | undefined } | { distance: Point; via: Point[] };

const MOVES = 6;
/** A path with close points needs no moves between them. */
const PATH_MOVE_PX = 10;
const MOST_POINTS = 100;
/** Beyond the distance that libraries take for a shaky click. */
const FIRST_MOVE_PX = 12;
/** Long enough for the press-and-hold delay that some libraries ask for. */
const HOLD = { horizon: 320, limit: 700 };

/** Such as `120,0`, or `120,0 120,80` for a path. Each point counts from where the drag begins. */
export function parsePath(text: string): Destination {
  const pairs = text.trim().replace(/ *, */g, ",").split(/\s+/);
  if (pairs.length > MOST_POINTS) throw new Error(`A path has at most ${MOST_POINTS} points. Split it.`);
  const points = pairs.map((pair) => {
    const [, x, y] = pair.match(/^(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)$/) ?? [];
    if (x && y) return { x: Number(x), y: Number(y) };
    throw new Error(
      'Give it a target in `to`, or a distance in `value`, such as "120,0", or "120,0 120,80" for a path.',
    );
  });
  return { distance: points.pop() as Point, via: points };
}

function pointOf(to: Destination, from: Point, { host }: Run): Point {
  if ("distance" in to) return { x: from.x + to.distance.x, y: from.y + to.distance.y };
  const aim = aimOf(to.element, to.at, host);
  if (to.at) return cornerOf(to.element, aim);
  const box = rectOf(to.element, aim);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** The end of the drag, if the pointer can get there without scrolling. */
function pointInView(to: Destination, from: Point, run: Run): Point | null {
  if ("distance" in to) return pointOf(to, from, run);
  return to.at ? spotAtPlace(to.element, to.at, run.host) : spotOn(to.element, run.host);
}

type Move = (spot: Spot) => Promise<unknown>;

export class Route {
  readonly from: Spot;
  private to: Destination;
  /** The points of a path before its end. */
  private via: Point[];
  private inView: Point | null;
  private run: Run;

  constructor(from: Spot, to: Destination, run: Run) {
    this.from = from;
    this.to = to;
    this.run = run;
    this.via = "via" in to ? to.via.map(({ x, y }) => ({ x: from.x + x, y: from.y + y })) : [];
    this.inView = pointInView(to, from, run);
  }

  private towards(end: Point, share: number, { x, y }: Point = this.from): Spot {
    return spotAt({ x: x + (end.x - x) * share, y: y + (end.y - y) * share }, this.run);
  }

  /** With the button down: rests, then moves far enough for a drag to begin. */
  async setOff(move: Move): Promise<void> {
    const { from, to, run } = this;
    await settle(run.watch, HOLD);
    const aim = this.via[0] ?? this.inView ?? pointOf(to, from, run);
    await move(this.towards(aim, Math.min(1, FIRST_MOVE_PX / Math.hypot(aim.x - from.x, aim.y - from.y))));
  }

  /** Scrolls the end into view if need be. */
  async end(): Promise<Point> {
    const { from, to, run, inView } = this;
    if (inView || "distance" in to) return inView as Point;
    const find = () => pointInView(to, from, run);
    await reveal(to.element, () => aimOf(to.element, to.at, run.host), find, run);
    return find() ?? pointOf(to, from, run);
  }

  get destination(): Element | null {
    return "element" in this.to ? this.to.element : null;
  }

  /** For when the end has been scrolled since the drag began. */
  endAnew(): Promise<Point> {
    this.inView = pointInView(this.to, this.from, this.run);
    return this.end();
  }

  async moveTo(end: Point, move: Move): Promise<void> {
    const { watch } = this.run;
    const moveOnce = async (spot: Spot) => {
      await move(spot);
      // Libraries take up one move for each frame.
      await watch.nextFrame();
      await settle(watch);
    };
    let start: Point = this.from;
    for (const point of [...this.via, end]) {
      const length = Math.hypot(point.x - start.x, point.y - start.y);
      const moves = this.via.length ? Math.min(MOVES, Math.ceil(length / PATH_MOVE_PX)) : MOVES;
      for (let count = 1; count <= moves; count++) {
        // A line that is being drawn must not turn back behind the first move.
        const isPassed =
          this.via.length && start === this.from && count < moves && (length * count) / moves <= FIRST_MOVE_PX;
        if (!isPassed) await moveOnce(this.towards(point, count / moves, start));
      }
      start = point;
    }
    await moveOnce(spotAt(end, this.run));
    // Some libraries look at the pointer on a timer of their own.
    await watch.pause(60);
  }
}

/** A sortable list may accept no drop, and has put the source where `target` was. */
export const hasTakenPlaceOf = (source: Element, target: Spot, run: Run) =>
  contains(source, spotAt(target, run).hit) && !contains(source, target.hit);

export const refusedDrop = ({ hit }: Spot, run: Run) =>
  new Error(`${describe(hit, run.host)} did not accept the drop.`);
