// Shadow roots, the closed ones too where the launcher knows them: in aiti's browser.

import type { ClosedRoots } from "../host.ts";

let closed: ClosedRoots | undefined;

export function useClosedRoots(roots: ClosedRoots | undefined): void {
  closed = roots;
}

export const shadowOf = (element: Element) => element.shadowRoot ?? closed?.byHost?.get(element) ?? null;

/** `assignedSlot` hides the slots of a closed root. */
export function slotOf(node: Node): HTMLSlotElement | null {
  const slot = (node as Element).assignedSlot;
  const root = slot ? undefined : closed?.byHost?.get(node.parentNode as Element);
  if (!root) return slot ?? null;
  return [...root.querySelectorAll("slot")].find((each) => each.assignedNodes().includes(node)) ?? null;
}
