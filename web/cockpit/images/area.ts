// From the human's drag over the page to a picture of that area, ready for the pen.

import { signal } from "@preact/signals";
import type { PageArea, Shot } from "../../protocol/index.ts";
import { problem, report } from "../state/api.ts";
import { shotWithoutAsking } from "../state/camera.ts";
import { pageId } from "../state/live.ts";
import { askPicker } from "../state/pending.ts";
import { hasRoom } from "./attaching.ts";
import { blankCanvas, decode, fillBehind, LONGEST_SIDE, MOST_IMAGES } from "./canvas.ts";
import { marking } from "./pen-dialog.tsx";
import { t } from "./texts.ts";

export const takingPicture = signal(false);

async function crop(shot: Shot, { rect, windowWidth, viewportWidth }: PageArea): Promise<HTMLCanvasElement> {
  // The page made the shot, and could name an address for the cockpit to fetch.
  if (!shot.dataUrl.startsWith("data:image/")) throw new Error("The page sent no picture.");
  const whole = await decode(shot.dataUrl);
  const scale = whole.width / (shot.mode === "capture" ? windowWidth : viewportWidth);
  const context = blankCanvas(Math.min(rect.w * scale, LONGEST_SIDE), Math.min(rect.h * scale, LONGEST_SIDE));
  context.drawImage(whole, -Math.round(rect.x * scale), -Math.round(rect.y * scale));
  fillBehind(context, "#ffffff");
  return context.canvas;
}

export async function markArea(): Promise<void> {
  const id = pageId.value;
  if (!hasRoom()) {
    problem.value = t("A message takes at most {most} images. Send or remove some first.", { most: MOST_IMAGES });
    return;
  }
  const area = await askPicker("area");
  if (!id || !area || !("elements" in area)) return;
  takingPicture.value = true;
  try {
    const shot = await shotWithoutAsking(id, { maxWidth: LONGEST_SIDE, format: "png", quality: 1 });
    const elements = area.elements.map((element) => ({ ...element, pageId: id }));
    const facts = { area: { ...area, elements, pageId: id }, redrawn: shot.mode !== "capture" };
    marking.value = { picture: { canvas: await crop(shot, area), isPhoto: false, facts } };
  } catch (error) {
    report(error);
  }
  takingPicture.value = false;
}
