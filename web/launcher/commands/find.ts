// The element that a command means. If it is not there, no other takes its place.

import { resolveRef, selectAll } from "../dom/lookup.ts";
import { isElement, type Root } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { type Args, optionalText } from "./command.ts";

const TARGETS = ["ref", "selector", "xpath"];
const LOOK_AGAIN = "Call page_snapshot to see what the page holds now.";
const NO_ELEMENT = {
  unknown: "is unknown",
  earlier: "is from before the page loaded again",
  gone: "has left the page",
};

export const select = (host: Host, selector: string, root?: Root) =>
  selectAll(selector, host, root, "To find by text or role, use page_act.");

function byXpath(host: Host, xpath: string): Element | undefined {
  let nodes: XPathResult;
  try {
    nodes = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_ITERATOR_TYPE);
  } catch {
    throw new Error(`${JSON.stringify(xpath)} is not an XPath that selects elements.`);
  }
  for (let node = nodes.iterateNext(); node; node = nodes.iterateNext()) {
    if (isElement(node) && node !== host.ui) return node;
  }
  return undefined;
}

function byRef(host: Host, ref: string, name: string): Element {
  const found = resolveRef(ref, host);
  if (typeof found === "string") throw new Error(`${name} ${NO_ELEMENT[found]}. ${LOOK_AGAIN}`);
  return found;
}

export const namesElement = (args: Args) => TARGETS.some((name) => args[name] != null);

export function find(args: Args, host: Host): Element {
  if (!namesElement(args)) {
    const { selected } = host.kept;
    if (typeof selected === "string") return byRef(host, selected, "The selected element");
    throw new Error("No element is given and none is selected. Pass a selector, an xpath or a ref.");
  }
  const [ref, selector, xpath = ""] = TARGETS.map((name) => optionalText(args, name));
  if (!ref && !selector && !xpath) {
    throw new Error(
      `"${TARGETS.find((name) => args[name] === "")}" is empty. Leave it out to use the selected element.`,
    );
  }
  if (ref) return byRef(host, ref, `The ref ${ref}`);
  const found = selector ? select(host, selector)[0] : byXpath(host, xpath);
  if (!found) throw new Error(`No element matches ${JSON.stringify(selector || xpath)}. ${LOOK_AGAIN}`);
  return found;
}
