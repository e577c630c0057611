// Angular's development build knows each component's class. The bridge finds the element in that class's template.

import type { Source } from "../../protocol/index.ts";
import type { Origin } from "./origin.ts";

type DebugInfo = { className: string; filePath?: string; lineNumber?: number };
type Instance = { constructor: { ɵcmp?: { debugInfo?: DebugInfo | null } } };
interface DebugApi {
  getOwningComponent?(element: Element): Instance | null;
  getHostElement(component: Instance): Element;
}

export function fromAngular(element: Element): Origin | null {
  const ng: DebugApi | undefined = Reflect.get(element.ownerDocument.defaultView ?? window, "ng");
  const classes: Source[] = [];
  for (
    let owner = ng?.getOwningComponent?.(element);
    owner;
    owner = ng?.getOwningComponent?.(ng.getHostElement(owner))
  ) {
    // A library is compiled without paths.
    const { className, filePath, lineNumber } = owner.constructor.ɵcmp?.debugInfo ?? {};
    if (filePath) classes.push({ component: className, file: filePath, line: lineNumber, lineKind: "component" });
  }
  return classes[0] ? { ...classes[0], framework: "angular", usedAt: classes[1] } : null;
}
