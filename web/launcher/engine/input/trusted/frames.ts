// Input that strays into a frame of another origin is lost there, since only that frame's own steps may work it.

import { isFrame } from "../../../dom/tree.ts";
import { describe } from "../../describe.ts";
import type { Run } from "../../run.ts";

const isForeignFrame = (element: Element) =>
  isFrame(element) ? !element.contentDocument : element.matches("embed,object,fencedframe");

/** The browser then chooses the frame for an event by the last picture that it drew, so a press may be lost. */
export const crossesProcesses = ({ host, watch }: Run) =>
  !!host.browser?.frame ||
  [...watch.roots].some((root) =>
    [...root.querySelectorAll("iframe,frame,embed,object,fencedframe")].some(isForeignFrame),
  );

export function assertOwnContent(receiver: Element): void {
  if (!isForeignFrame(receiver)) return;
  throw new Error(
    `The input would go into ${describe(receiver)}, a cross-origin frame, so it was not sent. Give a step a target in or outside that frame.`,
  );
}
