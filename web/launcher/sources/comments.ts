// Rails, Phoenix and a Blade package put a comment before and after what each template renders.

import type { Source } from "../../protocol/index.ts";
import type { Origin } from "./origin.ts";

const RANGES = [
  { framework: "rails", start: /^BEGIN (?<file>\S.*\.\w+)$/, end: /^END \S.*\.\w+$/ },
  { framework: "phoenix", start: /^<(?<component>[^/\s>][^\s>]*)> (?<file>.+?):(?<line>\d{1,7})\b/, end: /^<\/\S+>$/ },
  { framework: "blade", start: /^Start (?:blade )?view: '?(?<file>.+\.php)/, end: /^End (?:blade )?view: .+\.php/ },
];
const CALLER = /^@caller (.+?):(\d{1,7})\b/;
const LIBRARY = /(^|\/)(gems|deps|(?<!views\/)vendor)\//;

/** The ranges that hold the element, innermost first. The parser may move a comment into another parent than its twin. */
function rangesAround(element: Element): Origin[] {
  const open: Origin[] = [];
  let caller: Source | undefined;
  const comments = element.ownerDocument.createTreeWalker(element.getRootNode(), NodeFilter.SHOW_COMMENT);
  while (comments.nextNode()) {
    const comment = comments.currentNode;
    if (!(element.compareDocumentPosition(comment) & Node.DOCUMENT_POSITION_PRECEDING)) break;
    const text = comment.nodeValue?.trim() ?? "";
    for (const { framework, start, end } of RANGES) {
      const { file, line, component } = start.exec(text)?.groups ?? {};
      if (file) open.push({ framework, component, file, line: line ? Number(line) : undefined, usedAt: caller });
      else if (end.test(text)) open.pop();
    }
    const [, file, line] = CALLER.exec(text) ?? [];
    caller = file ? { file, line: Number(line) } : undefined;
  }
  return open.reverse();
}

const isOwn = (source: Source | null | undefined): source is Source => !!source?.file && !LIBRARY.test(source.file);

export function fromComments(element: Element): Origin | null {
  const [inner, ...outer] = rangesAround(element);
  if (!inner) return null;
  if (!isOwn(inner as Source)) {
    const use = [inner, ...outer].flatMap((range) => [range.usedAt, { file: range.file }]).find(isOwn);
    return use ? { ...use, framework: inner.framework, lineKind: use.line ? "use" : undefined } : null;
  }
  const usedAt = [inner.usedAt, ...outer.map(({ file }) => ({ file }))].find(isOwn);
  const isSlot = inner.component?.startsWith(":");
  const line = Number(element.getAttribute("data-phx-loc"));
  return {
    ...inner,
    ...(line ? { line } : { lineKind: inner.line ? "component" : undefined }),
    ...(isSlot ? { component: undefined, usedAt: null } : { usedAt }),
  };
}
