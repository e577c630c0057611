// Screenshots. Captured pixels go from this frame to the bridge, and never through the page.

import { effect, signal } from "@preact/signals";
import type { Shot, ShotOptions } from "../../protocol/index.ts";
import { boot, framed, onLauncher, tellLauncher } from "./launcher.ts";
import { connection, inView, onBridge, pageId, tellBridge } from "./live.ts";
import { assist } from "./pending.ts";

declare const MediaStreamTrackProcessor: new (init: {
  track: MediaStreamTrack;
}) => { readable: ReadableStream<VideoFrame> };

const LONGEST_SIDE = 2000;
const PATIENCE_MS = 3000;
/** What the page has painted is on the screen by then. */
const PIPELINE_MS = 200;
export const PROMPT_SECONDS = 12;

const canShare = framed && "MediaStreamTrackProcessor" in window && !!navigator.mediaDevices?.getDisplayMedia;

const delay = (ms: number) => new Promise<undefined>((resolve) => setTimeout(resolve, ms));

export const camera = signal<MediaStreamTrack | null>(null);
/** Whoever declined to share the tab is not asked again unless they want to be. */
export const sharing = signal<"askable" | "asking" | "declined">("askable");

export function stopCamera(): void {
  camera.value?.stop();
  camera.value = null;
}

/** A `<video>` stops updating while it is hidden, and a still page sends a frame only to a new reader. */
async function freshFrame(source: MediaStreamTrack): Promise<VideoFrame | undefined> {
  const track = source.clone();
  const reader = new MediaStreamTrackProcessor({ track }).readable.getReader();
  try {
    return (await Promise.race([reader.read(), delay(PATIENCE_MS)]))?.value;
  } finally {
    track.stop();
    await reader.cancel();
  }
}

/**
 * The browser's sharing prompt blocks the whole tab, and closes only when it is answered or its document goes. So a
 * frame of its own asks.
 */
const asker = document.createElement("iframe");

/** Call it before the click, which counts only in the frames that are there already. */
export function prepareCamera(): void {
  if (canShare && !asker.isConnected) document.head.append(asker);
}

async function startCamera(): Promise<void> {
  const thisTabOnly = { preferCurrentTab: true, surfaceSwitching: "exclude", monitorTypeSurfaces: "exclude" };
  const video = { displaySurface: "browser", cursor: "never" };
  sharing.value = "asking";
  const asked = asker.contentWindow?.navigator.mediaDevices.getDisplayMedia({ video, audio: false, ...thisTabOnly });
  const stream = await Promise.race([asked?.catch(() => undefined), delay(PROMPT_SECONDS * 1000)]);
  const [track] = stream?.getVideoTracks() ?? [];
  if (track?.getSettings().displaySurface !== "browser") {
    track?.stop();
    asker.remove();
    prepareCamera();
    sharing.value = "declined";
    return;
  }
  track.onended = stopCamera;
  camera.value = track;
  sharing.value = "askable";
}

function hideOwnUi(): Promise<void> {
  return new Promise((resolve, reject) => {
    const stop = onLauncher("aiti_ai_hidden", () => {
      stop();
      resolve();
    });
    setTimeout(() => {
      stop();
      reject(new Error("The window did not hide."));
    }, PATIENCE_MS);
    tellLauncher({ type: "aiti_ai_hide_self" });
  });
}

function encode(frame: VideoFrame, { maxWidth, format, quality }: ShotOptions): Shot {
  const { displayWidth, displayHeight } = frame;
  const scale = Math.min(1, maxWidth / displayWidth, LONGEST_SIDE / Math.max(displayWidth, displayHeight));
  const [width, height] = [
    Math.max(1, Math.round(displayWidth * scale)),
    Math.max(1, Math.round(displayHeight * scale)),
  ];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.drawImage(frame, 0, 0, width, height);
  return { dataUrl: canvas.toDataURL(`image/${format}`, quality), width, height, mode: "capture" };
}

async function captureNow(options: ShotOptions): Promise<Shot | null> {
  const live = camera.value;
  if (!live) return null;
  let frame: VideoFrame | undefined;
  try {
    await hideOwnUi();
    await delay(PIPELINE_MS);
    frame = await freshFrame(live);
    return frame ? encode(frame, options) : null;
  } finally {
    frame?.close();
    tellLauncher({ type: "aiti_ai_show_self" });
  }
}

let queue: Promise<Shot | null> = Promise.resolve(null);

/** One at a time, since the end of one shows the window again. */
function capture(options: ShotOptions): Promise<Shot | null> {
  queue = queue.then(() => captureNow(options)).catch(() => null);
  return queue;
}

/** Real pixels if the tab is shared already or the extension gives them, else a redraw. */
export async function shotWithoutAsking(ofPage: string, options: ShotOptions): Promise<Shot> {
  const shot = ofPage === pageId.value ? await capture(options) : null;
  return shot ?? assist(ofPage, "redraw", options);
}

/** Real pixels where the browser and the human allow them, else a redraw. Call it from a click. */
export async function takeShot(ofPage: string, options: ShotOptions): Promise<Shot> {
  if (boot.value?.captures && !camera.value) {
    const shot = await assist(ofPage, "redraw", options).catch(() => null);
    if (shot?.mode === "capture") return shot;
  }
  if (canShare && ofPage === pageId.value && !camera.value && sharing.value === "askable") await startCamera();
  return shotWithoutAsking(ofPage, options);
}

export function announcePresence(): void {
  effect(() => {
    if (connection.value === "open")
      tellBridge({ type: "presence", shown: inView.value, camera: (camera.value && pageId.value) ?? null });
  });
  onBridge("capture", async ({ id, options }) => tellBridge({ type: "captured", id, shot: await capture(options) }));
}
