import { snapdom } from "@zumer/snapdom";
import type { Host } from "../host.ts";

export async function drawViewport(host: Host): Promise<HTMLCanvasElement> {
  return snapdom.toCanvas(document.documentElement, {
    clip: "viewport",
    exclude: (element) => element === host.ui,
    excludeMode: "remove",
    backgroundColor: "#fff",
    invalidate: true,
  });
}
