// Outlines without a page.

import { newLine } from "../../web/launcher/engine/outline/line.ts";

const elements = new Map();

function elementOf(id) {
  if (!elements.has(id)) elements.set(id, { id, localName: "div", classList: [], getAttribute: () => null });
  return elements.get(id);
}

/** Each element's ref is its id. */
export const host = { refOf: ({ id }) => id };

/** A row is `role Name #id [state] [state=value]`, indented by two spaces a level. The id defaults to the name. */
export function outline(rows) {
  const lines = [];
  for (const row of rows) {
    const [, indent, role, name = "", id = name] = row.match(/^( *)(\w+)(?: (\w+))?(?: #(\w+))?/);
    const depth = indent.length / 2;
    const parent = lines.findLast((line) => line.depth < depth) ?? null;
    const states = [...row.matchAll(/\[(\w+)(?:=(\w+))?]/g)].map(([, name, value]) => ({ name, value }));
    const line = { ...newLine(role, elementOf(id)), name, states, hasRef: role === "button", depth, parent };
    parent?.children.push(line);
    lines.push(line);
  }
  return lines;
}
