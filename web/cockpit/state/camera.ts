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
/** A still page sends a frame about once a second. */
const STILL_MS = 1200;
/** Frames that were on their way when the window was hidden have arrived by then. */
const PIPELINE_MS = 200;

/** A `<video>` stops updating while its frame is hidden, so the frames are read from the track. */
class Camera {
  latest: VideoFrame | undefined;
  private onFrame = () => {};
  readonly track: MediaStreamTrack;

  constructor(track: MediaStreamTrack) {
    this.track = track;
    const write = (frame: VideoFrame) => {
      this.latest?.close();
      this.latest = frame;
      this.onFrame();
    };
    const end = () => camera.peek() === this && stopCamera();
    new MediaStreamTrackProcessor({ track }).readable.pipeTo(new WritableStream({ write })).then(end, end);
  }

  nextFrame(patience: number): Promise<void> {
    return new Promise((resolve) => {
      this.onFrame = resolve;
      setTimeout(resolve, patience);
    });
  }
}

export const camera = signal<Camera | null>(null);

export function stopCamera(): void {
  camera.value?.track.stop();
  camera.value?.latest?.close();
  camera.value = null;
}

async function startCamera(): Promise<void> {
  const thisTabOnly = { preferCurrentTab: true, surfaceSwitching: "exclude", monitorTypeSurfaces: "exclude" };
  const video = { displaySurface: "browser", cursor: "never" };
  const [track] = (
    await navigator.mediaDevices.getDisplayMedia({ video, audio: false, ...thisTabOnly })
  ).getVideoTracks();
  if (track?.getSettings().displaySurface !== "browser") return track?.stop();
  camera.value = new Camera(track);
  await camera.value.nextFrame(PATIENCE_MS);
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
  const before = live.latest;
  try {
    await hideOwnUi();
    await live.nextFrame(STILL_MS);
    await new Promise((resolve) => setTimeout(resolve, PIPELINE_MS));
    return live.latest && live.latest !== before ? encode(live.latest, options) : null;
  } finally {
    tellLauncher({ type: "aiti_ai_show_self" });
  }
}

let queue: Promise<Shot | null> = Promise.resolve(null);

/** One at a time, since the end of one shows the window again. */
function capture(options: ShotOptions): Promise<Shot | null> {
  queue = queue.then(() => captureNow(options)).catch(() => null);
  return queue;
}

/** Real pixels where the browser and the human allow them, else a redraw. Call it from a click. */
export async function takeShot(ofPage: string, options: ShotOptions): Promise<Shot> {
  if (boot.value?.captures && !camera.value) {
    const shot = await assist<Shot>(ofPage, "redraw", options).catch(() => null);
    if (shot?.mode === "capture") return shot;
  }
  if (framed && ofPage === pageId.value && "MediaStreamTrackProcessor" in window) {
    if (!camera.value) await startCamera().catch(() => {});
    const shot = await capture(options);
    if (shot) return shot;
  }
  return assist<Shot>(ofPage, "redraw", options);
}

export function announcePresence(): void {
  effect(() => {
    if (connection.value === "open")
      tellBridge({ type: "presence", shown: inView.value, camera: (camera.value && pageId.value) ?? null });
  });
  onBridge("capture", async ({ id, options }) => tellBridge({ type: "captured", id, shot: await capture(options) }));
}
