// A file as an upright, opaque picture. Drawing it anew also drops its metadata, such as where a photo was taken.

import type { AttachedImage, StoredImage } from "../../protocol/index.ts";
import { dataUrlOf, decode, fillBehind, LONGEST_SIDE, scaled } from "./canvas.ts";
import { t } from "./texts.ts";

const MOST_FILE_BYTES = 50e6;
const MOST_PIXELS = 120e6;
/** A drawing that is sized as an icon, or not at all, is drawn this large. */
const SHORTEST_SVG_SIDE = 1024;
/** Of 255. A picture that is lighter than this would vanish on white. */
const LIGHT = 215;

export interface Picture {
  canvas: HTMLCanvasElement;
  isPhoto: boolean;
  facts: Omit<AttachedImage, keyof StoredImage>;
}

export class Unusable extends Error {}

/** Models' APIs put their own colour behind a transparent image, and it may be the drawing's. */
function backdropFor(context: CanvasRenderingContext2D): string | undefined {
  const { data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  let [opacity, lightness] = [0, 0];
  for (let at = 0; at < data.length; at += 4) {
    const alpha = data[at + 3] ?? 0;
    opacity += alpha;
    lightness += alpha * (0.3 * (data[at] ?? 0) + 0.59 * (data[at + 1] ?? 0) + 0.11 * (data[at + 2] ?? 0));
  }
  if (opacity === (data.length / 4) * 255) return undefined;
  return lightness / opacity > LIGHT ? "#404040" : "#ffffff";
}

export async function readFile(file: File): Promise<Picture> {
  const { name } = file;
  const tooLarge = t("{name} is too large: the limits are 50 MB and 120 megapixels. Scale it down first.", { name });
  if (file.size > MOST_FILE_BYTES) throw new Unusable(tooLarge);
  // From a `blob:` address, an SVG with HTML in it would make the canvas unreadable.
  const image = await dataUrlOf(file)
    .then(decode)
    .catch(() => null);
  if (!image?.width || !image.height) {
    throw new Unusable(
      t("{name} is not an image that this browser can read. Attach a PNG, JPEG, WebP, GIF or SVG file.", { name }),
    );
  }
  const { width, height } = image;
  const isVector = file.type === "image/svg+xml";
  if (!isVector && width * height > MOST_PIXELS) throw new Unusable(tooLarge);
  const longest = Math.max(width, height);
  const scale = Math.min(LONGEST_SIDE, isVector ? Math.max(longest, SHORTEST_SVG_SIDE) : longest) / longest;
  const context = scaled(image, scale);
  const backdrop = backdropFor(context);
  if (backdrop) fillBehind(context, backdrop);
  const facts: Picture["facts"] = { name: name.slice(0, 200), backdrop, scaledFrom: [width, height] };
  return { canvas: context.canvas, isPhoto: file.type === "image/jpeg", facts };
}
