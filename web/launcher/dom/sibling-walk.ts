/**
 * React 18 hydrates by following `nextSibling`, and throws the server's HTML away if it meets an element that the server
 * did not write. It forgives those only at the end of the head and the body, where the app's own styles and scripts
 * would meet them. So the node before `ui` skips it. Call this after each move of `ui`.
 */
export function hideFromSiblingWalk(ui: Element): void {
  const before = ui.previousSibling;
  if (!before) return;
  Object.defineProperty(before, "nextSibling", {
    configurable: true,
    get() {
      const next = Reflect.get(Node.prototype, "nextSibling", before);
      return next === ui ? ui.nextSibling : next;
    },
  });
}
