// A browser reports a blocked `onclick` attribute once, perhaps long before the call. Each later click fails in silence.

import { isElement } from "../../dom/tree.ts";
import { describe } from "../describe.ts";
import type { Note } from "../notes.ts";
import type { Patches } from "./patches.ts";

const EVENTS = "click dblclick contextmenu mousedown mouseup pointerdown keydown keyup input change submit".split(" ");

export function watchInlineHandlers(view: Window, patches: Patches, note: (note: Note) => void): void {
  const check = (event: Event) => {
    const attribute = `on${event.type}`;
    for (const node of event.composedPath() as Node[]) {
      if (!isElement(node) || !node.getAttribute(attribute) || Reflect.get(node, attribute) !== null) continue;
      note({ kind: "inlineHandlerBlocked", element: describe(node), attribute });
    }
  };
  for (const type of EVENTS) patches.listen(view, type, check);
}
