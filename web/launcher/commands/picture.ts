// Scrolls an element or the whole page past the viewport of aiti's browser, which captures each piece, and scrolls back.
// `src/browser/screenshot.rs` joins the pieces.

import type { PictureArea } from "../../protocol/index.ts";
import { boundsOf, ownClip, pageOf, scrollToShow, shownPart } from "../dom/clipping.ts";
import { areNested, isAlive, isVisible, parentOf, queryAll, rectOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { type Command, number, optionalText } from "./command.ts";
import { find, namesElement } from "./find.ts";

/** A picture's side is at most 2,000 px, and text at less than half its size cannot be read. */
const LONGEST_SIDE = 4000;
const PIECES = 60;
const FRAME_MS = 200;
const IMAGES_MS = 500;

const nextFrame = (host: Host) => Promise.race([new Promise(requestAnimationFrame), host.sleep(FRAME_MS)]);

function pageBounds(): DOMRect {
  const { clientWidth, scrollWidth, scrollHeight } = pageOf(document);
  const isRightToLeft = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  const start = isRightToLeft ? clientWidth - scrollWidth : 0;
  return new DOMRect(start - scrollX, -scrollY, scrollWidth, scrollHeight);
}

/** As in an app whose page is as high as the window, and whose main pane scrolls. */
function hasMainScroller(subject: Element, { width, height }: DOMRect): boolean {
  const isMain = (box: Element) =>
    box.scrollHeight > box.clientHeight + 1 &&
    box.clientWidth * box.clientHeight > (width * height) / 3 &&
    box !== pageOf(box.ownerDocument) &&
    ownClip(box)?.y === "scrolls";
  return [subject, ...queryAll("*", subject)].some(isMain);
}

/** Keeps bars that follow the scrolling from showing in each piece. Animations do it with no change of the DOM. */
class Bars {
  private animations: Animation[] = [];
  private fixed: Element[] = [];

  private hold(element: Element, style: Keyframe): void {
    this.animations.push(element.animate([style, style], { duration: Number.POSITIVE_INFINITY }));
  }

  /** Puts sticky boxes where they are before any scrolling. */
  unstick(): void {
    for (const element of queryAll("*")) {
      const { position, zIndex } = getComputedStyle(element);
      if (position === "sticky") this.hold(element, { top: "auto", right: "auto", bottom: "auto", left: "auto" });
      // A background is no bar.
      else if (position === "fixed" && !(Number(zIndex) < 0)) this.fixed.push(element);
    }
  }

  hideFixed(kept?: Element): void {
    for (const element of this.fixed.splice(0))
      if (!kept || !areNested(element, kept)) this.hold(element, { opacity: 0 });
  }

  restore(): void {
    for (const animation of this.animations) animation.cancel();
  }
}

/** Returns the function that scrolls back. */
function keepScrolling(element: Element): () => void {
  const kept: [Element, ScrollToOptions][] = [];
  for (let outer: Element | null = element; outer; outer = parentOf(outer)) {
    const box = outer === outer.ownerDocument.documentElement ? pageOf(outer.ownerDocument) : outer;
    kept.push([box, { left: box.scrollLeft, top: box.scrollTop, behavior: "instant" }]);
  }
  return () => {
    for (const [box, place] of kept)
      if (box.scrollLeft !== place.left || box.scrollTop !== place.top) box.scrollTo(place);
  };
}

/** Those that load only once they are in view. */
async function awaitImages(host: Host): Promise<void> {
  await nextFrame(host);
  const loading = [...document.images].filter((image) => !image.complete && shownPart(image, boundsOf(image)));
  await Promise.race([Promise.allSettled(loading.map((image) => image.decode())), host.sleep(IMAGES_MS)]);
}

class Subject {
  readonly element: Element;
  readonly isPage: boolean;

  constructor(element: Element | undefined) {
    this.element = element ?? document.documentElement;
    this.isPage = !element;
  }

  bounds(): DOMRect {
    return this.isPage ? pageBounds() : boundsOf(this.element);
  }

  private inViewport({ x, y, width, height }: PictureArea): DOMRect {
    const bounds = this.bounds();
    return new DOMRect(bounds.x + x, bounds.y + y, width, height);
  }

  scrollTo(part: PictureArea): void {
    scrollToShow(this.element, this.inViewport(part), 0);
  }

  /** What shows of a part now, in whole pixels, and where that lies in the subject. */
  pieceOf(part: PictureArea): { shown: PictureArea; place: PictureArea } | undefined {
    const rect = shownPart(this.element, this.inViewport(part));
    if (!rect) return undefined;
    const [x, y] = [Math.round(rect.left), Math.round(rect.top)];
    const shown = { x, y, width: Math.round(rect.right) - x, height: Math.round(rect.bottom) - y };
    const corner = rectOf(this.element, this.bounds());
    const place = { ...shown, x: x - Math.round(corner.x), y: y - Math.round(corner.y) };
    return shown.width && shown.height ? { shown, place } : undefined;
  }
}

function around(places: PictureArea[]): PictureArea {
  const [x, y] = [Math.min(...places.map(({ x }) => x)), Math.min(...places.map(({ y }) => y))];
  const right = Math.max(...places.map(({ x, width }) => x + width));
  return { x, y, width: right - x, height: Math.max(...places.map(({ y, height }) => y + height)) - y };
}

type Capture = (part: PictureArea) => Promise<PictureArea | undefined>;

/** Row by row, for as long as scrolling shows more. */
async function captureRows(wanted: PictureArea, capture: Capture): Promise<PictureArea[]> {
  const places: PictureArea[] = [];
  const bottom = wanted.y + wanted.height;
  const columnsOf = (y: number) => places.filter((place) => place.y + place.height > y);
  for (let { x, y } = wanted; y + 1 < bottom || !places.length; ) {
    const place = await capture({ x, y, width: wanted.width - x, height: bottom - y });
    if (place) places.push(place);
    if (places.length === PIECES || (!place && !x)) break;
    x = place ? place.x + place.width : wanted.width;
    if (x + 1 < wanted.width) continue;
    const ends = columnsOf(y).map((each) => each.y + each.height);
    if (!ends.length) break;
    [x, y] = [0, Math.min(...ends)];
  }
  return places;
}

export const capturePieces: Command = async (args, call, host) => {
  const { browser } = host;
  if (!browser) throw new Error("Only a tab of aiti's browser has such screenshots.");
  if (/^f\d/.test(optionalText(args, "ref") ?? ""))
    throw new Error("That ref lies in a frame of another origin. Take a screenshot of the frame's own element.");
  const subject = new Subject(namesElement(args) ? find(args, host) : undefined);
  const { element, isPage } = subject;
  if (!isVisible(element)) throw new Error("The element is hidden, so there is no picture. page_inspect says why.");
  const [full, top] = [subject.bounds(), number(args, "top", 0)];
  if (top && top + 1 > full.height)
    throw new Error(`It is ${Math.round(full.height)} px high. Give a smaller \`top\`.`);
  const [width, height] = [Math.min(full.width, LONGEST_SIDE), Math.min(full.height - top, LONGEST_SIDE)];
  const wanted = { x: 0, y: top, width, height };
  const atOnce = subject.pieceOf(wanted)?.place;
  const scrolls = !atOnce || atOnce.width + 1 < width || atOnce.height + 1 < height;
  const [bars, scrollBack] = [new Bars(), keepScrolling(element)];

  const capture: Capture = async (part) => {
    call.signal.throwIfAborted();
    if (scrolls) {
      if (!isPage || part.x || part.y) bars.hideFixed(isPage ? undefined : element);
      subject.scrollTo(part);
      await awaitImages(host);
    }
    if (!isAlive(element)) throw new Error("The app removed the element during the screenshot. Take a snapshot.");
    const piece = subject.pieceOf(part);
    if (piece) await browser.ask({ op: "capturePiece", ...piece });
    return piece?.place;
  };

  try {
    browser.hideScrolling(scrolls);
    if (scrolls) bars.unstick();
    const places = await captureRows(wanted, capture);
    if (!places.length)
      throw new Error(
        "The element has no size, or is clipped out of sight, so there is no picture. page_inspect says why.",
      );
    const area = around(places);
    const end = area.y + area.height;
    const hasMore = end + 1 < full.height && (end + 1 >= top + height || places.length === PIECES);
    const scrollsInside = hasMainScroller(element, full);
    return { area, fullWidth: full.width, fullHeight: full.height, hasMore, scrollsInside };
  } finally {
    bars.restore();
    scrollBack();
    // The scroll events come with the next frame, and `scrollend` may come with the one after it.
    if (scrolls) await nextFrame(host).then(() => nextFrame(host));
    browser.hideScrolling(false);
  }
};
