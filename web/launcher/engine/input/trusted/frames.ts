// Real input would reach a frame of another origin, where the engine sees nothing and the agent may have no grant.

import { isFrame } from "../../../dom/tree.ts";
import { describe } from "../../describe.ts";
import type { Run } from "../../run.ts";

const isForeignFrame = (element: Element) =>
  isFrame(element) ? !element.contentDocument : element.matches("embed,object,fencedframe");

export const hasForeignFrame = ({ watch }: Run) =>
  [...watch.roots].some((root) =>
    [...root.querySelectorAll("iframe,frame,embed,object,fencedframe")].some(isForeignFrame),
  );

export function assertOwnContent(receiver: Element): void {
  if (!isForeignFrame(receiver)) return;
  throw new Error(
    `The input would go into ${describe(receiver)}, a cross-origin frame, so it was not sent. Act on something outside that frame.`,
  );
}
