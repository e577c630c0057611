import type { Shot, ShotOptions } from "../../protocol/index.ts";
import type { OpsOf } from "../core/parts.ts";
import type { Host, Operations } from "../host.ts";
import { drawViewport } from "./viewport.ts";

/** Larger images are refused by the models' APIs. */
const LONGEST_SIDE = 2000;

function encode(picture: HTMLCanvasElement | ImageBitmap, options: ShotOptions, mode: string): Shot {
  const widest = Math.min(options.maxWidth || LONGEST_SIDE, LONGEST_SIDE);
  const scale = Math.min(1, widest / picture.width, LONGEST_SIDE / picture.height);
  const [width = 1, height = 1] = [picture.width, picture.height].map((side) => Math.max(1, Math.round(side * scale)));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, width, height);
  const type = `image/${options.format === "jpg" ? "jpeg" : options.format}`;
  return { dataUrl: canvas.toDataURL(type, options.quality), width, height, mode };
}

/** The tab's real pixels, which the browser extension gives only while the tab is in front. */
async function captured(host: Host): Promise<ImageBitmap | null> {
  if (!host.capture || document.hidden) return null;
  const sheet = new CSSStyleSheet();
  const root = host.ui.shadowRoot as ShadowRoot;
  sheet.replaceSync(":host { opacity: 0 !important }");
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  try {
    const painted = new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    await Promise.race([painted, host.sleep(1000)]);
    const base64 = (await host.capture()).split(",")[1] ?? "";
    return await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]));
  } catch {
    return null;
  } finally {
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  }
}

export const operations: Operations<OpsOf<"redraw">> = {
  async redraw(options, _call, host) {
    const pixels = await captured(host);
    return pixels ? encode(pixels, options, "capture") : encode(await drawViewport(host), options, "redraw");
  },
};
