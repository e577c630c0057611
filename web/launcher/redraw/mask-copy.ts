// Takes the secrets out of the copy of the page that a screenshot is drawn from.

import type { CaptureContext } from "@zumer/snapdom";
import { isTag } from "../dom/tree.ts";
import type { Host } from "../host.ts";

export function maskCopy({ clone, nodeMap }: CaptureContext, { mask }: Host): void {
  for (const [copy, original] of nodeMap as Map<HTMLInputElement, Node>) {
    if (!(isTag(original, "input") || isTag(original, "textarea")) || !copy.value) continue;
    const shown = mask.isSecret(original) ? "•".repeat(copy.value.length) : mask.text(copy.value);
    if (shown === copy.value) continue;
    if (isTag(original, "textarea")) copy.textContent = shown;
    else copy.setAttribute("value", shown);
    // A number field would draw nothing for dots.
    if (copy.type === "number") copy.type = "text";
  }
  const texts = document.createTreeWalker(clone as Element, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    if (!isTag(node.parentNode, "style")) node.nodeValue = mask.text(node.nodeValue ?? "");
  }
}
