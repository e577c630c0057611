// Where a drag ended, in terms of the page as it was before the drag, since a replay aims before it presses.

import type { Step } from "../../protocol/index.ts";
import { boundsOf } from "../dom/clipping.ts";
import { roleOf } from "../dom/roles.ts";
import { isCard, isMarkedRow } from "../dom/rows.ts";
import { closest, contains, elementsIn, isAlive, type Point, parentOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { placeIn } from "./pressed.ts";
import { chooseTarget } from "./targets.ts";

const NEIGHBOURS = 40;
const LEVELS = 3;

interface Box {
  element: Element;
  box: DOMRect;
}

export class DropPlace {
  private source: Element;
  private start: Point;
  private words: string;
  private origin: DOMRect;
  private holders: Element[] = [];
  /** A sortable list moves its items away from the pointer, so their first places are kept. */
  private neighbours: Box[];

  /** Call before the app reacts to the press. */
  constructor(source: Element, start: Point) {
    this.source = source;
    this.start = start;
    this.origin = source.ownerDocument.documentElement.getBoundingClientRect();
    const isItem = (outer: Element) => isMarkedRow(outer) || isCard(outer) || outer.matches("[draggable=true]");
    const around = closest(source, isItem);
    const item = around?.matches("html,body") || !around || around.getElementsByTagName("*")[100] ? source : around;
    this.words = item.getElementsByTagName("*")[100] ? "" : item.textContent.trim();
    for (let outer = parentOf(source); outer; outer = parentOf(outer)) this.holders.push(outer);
    const siblings = elementsIn(item.parentNode);
    const index = siblings.indexOf(item);
    const near = siblings.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS).filter((each) => each !== item);
    this.neighbours = near.map((element) => ({ element, box: element.getBoundingClientRect() }));
  }

  /** Whether the page has scrolled since the press, so that a distance would end elsewhere. */
  get hasScrolled(): boolean {
    const { x, y } = this.source.ownerDocument.documentElement.getBoundingClientRect();
    return x !== this.origin.x || y !== this.origin.y;
  }

  /** What lies at the point, but for the dragged item, its copies and what held it from the start. */
  private boxesAt(end: Point, view: Document): Box[] {
    const isDragged = (element: Element) =>
      contains(this.source, element) || (!!this.words && element.textContent.trim() === this.words);
    const root = view === this.source.ownerDocument && isAlive(this.source) ? this.source.getRootNode() : view;
    const stack = (root as Document).elementsFromPoint(end.x, end.y);
    const isLasting = (element: Element) =>
      !this.holders.includes(element) &&
      !isDragged(element) &&
      !/ghost|placeholder|overlay|indicator|preview/i.test(element.getAttribute("class") ?? "");
    return stack
      .filter(isLasting)
      .slice(0, LEVELS)
      .map((element) => ({ element, box: boundsOf(element) }));
  }

  /** The step's `to`, or else the distance. Nothing if neither can be trusted. */
  destination(end: Point, view: Document, host: Host): Pick<Step, "to" | "value"> | undefined {
    const isSameView = view === this.source.ownerDocument && !this.hasScrolled;
    const neighbour = isSameView ? this.neighbours.filter(({ box }) => placeIn(box, end)) : [];
    const boxes = roleOf(this.source) === "slider" ? [] : neighbour.length ? neighbour : this.boxesAt(end, view);
    for (const { element, box } of boxes) {
      const { target, notReplayable } = chooseTarget(element, host);
      // A text means its innermost element, whose corner may be another than this one's.
      const isOwnCorner = !target.text || !element.firstElementChild;
      // The dragged item's own words may have come into the destination with it.
      const isOwnWords = !this.words || !(target.text ?? target.name ?? "").includes(this.words);
      const at = placeIn(box, end);
      if (!notReplayable && isOwnCorner && isOwnWords && at) return { to: { ...target, at } };
    }
    const [x, y] = [Math.round(end.x - this.start.x), Math.round(end.y - this.start.y)];
    return isSameView ? { value: `${x},${y}` } : undefined;
  }
}
