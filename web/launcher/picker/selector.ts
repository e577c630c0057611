// Ways to find an element again.

import { GENERATED } from "../dom/generated-names.ts";
import { elementsIn, frameOf, queryAll, rootsIn } from "../dom/tree.ts";

const NAMING_ATTRIBUTES = ["data-testid", "data-test", "data-cy", "name", "aria-label"];

const sameTag = (element: Element) =>
  elementsIn(element.parentNode).filter((sibling) => sibling.localName === element.localName);

/** From the most telling to the one that is always unique among siblings. */
function steps(element: Element): string[] {
  const tag = CSS.escape(element.localName);
  const id = element.getAttribute("id");
  const named = NAMING_ATTRIBUTES.filter((name) => /^[^"\\\n]{1,60}$/.test(element.getAttribute(name) ?? ""));
  const classes = [...element.classList].filter((name) => !GENERATED.test(name)).slice(0, 3);
  const siblings = sameTag(element);
  return [
    ...(id && !GENERATED.test(id) ? [`#${CSS.escape(id)}`] : []),
    ...named.map((name) => `${tag}[${name}="${element.getAttribute(name)}"]`),
    ...classes.map((name) => `${tag}.${CSS.escape(name)}`),
    siblings.length > 1 ? `${tag}:nth-of-type(${siblings.indexOf(element) + 1})` : tag,
  ];
}

/** Unique in the whole page, as the tools read it: `>>>` enters a shadow root or a frame. */
export function selectorOf(element: Element): string {
  const root = element.getRootNode();
  const owner = (root as ShadowRoot).host ?? frameOf(element);
  const prefix = owner ? `${selectorOf(owner)} >>> ` : "";
  const roots = rootsIn(owner ?? document);
  const unique = (path: string) => roots.flatMap((each) => [...each.querySelectorAll(path)]).length === 1;

  let path = "";
  for (let node: Element | null = element; node; node = node.parentElement) {
    const options = steps(node);
    const enough = options.find((step) => unique(step + path));
    if (enough) return prefix + enough + path;
    const siblings = elementsIn(node.parentNode);
    const step = options.find((option) => siblings.filter((sibling) => sibling.matches(option)).length === 1);
    path = ` > ${step}${path}`;
  }
  // The same path exists in a root nested below, or among a host's light children.
  const anchored = prefix + (root.nodeType === Node.DOCUMENT_NODE ? path.slice(3) : `:host${path}`);
  return queryAll(anchored).includes(element) ? anchored : prefix + path.slice(3);
}

/** XPath reaches into neither shadow roots nor frames, so an element there has none. */
export function xpathOf(element: Element): string {
  if (element.getRootNode() !== document) return "";
  let path = "";
  for (let node: Element | null = element; node; node = node.parentElement) {
    const plain = node.namespaceURI === document.documentElement.namespaceURI && !node.localName.includes(":");
    const siblings = sameTag(node);
    const position = siblings.length > 1 ? `[${siblings.indexOf(node) + 1}]` : "";
    path = `/${plain ? node.localName : `*[local-name()="${node.localName}"]`}${position}${path}`;
  }
  return path;
}
