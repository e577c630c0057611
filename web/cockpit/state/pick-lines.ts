// A pick's file may be edited before the pick is used, so its page is asked for the line again.

import type { Attached, Attachment, Picked } from "../../protocol/index.ts";
import { assist } from "./pending.ts";

const RELOCATE_MS = 5000;

/** Where the page cannot be asked, no line is certain, and the pick keeps its files alone. */
async function relocated(picked: Picked): Promise<Picked> {
  if (!picked.line && !picked.usedAt?.line && !picked.markup) return picked;
  const noLine = { line: undefined, lineKind: undefined, candidates: undefined };
  const asked = assist(picked.pageId, "relocate", { picked }, AbortSignal.timeout(RELOCATE_MS));
  const { usedAt, ...source } = await asked.catch(() => ({ usedAt: picked.usedAt && { ...picked.usedAt, ...noLine } }));
  return { ...picked, ...noLine, ...source, usedAt: usedAt ?? null, markup: undefined };
}

async function renewed(content: Attached): Promise<Attached> {
  if ("element" in content) return { element: await relocated(content.element) };
  if (!("image" in content) || !content.image.area) return content;
  const { area } = content.image;
  return { image: { ...content.image, area: { ...area, elements: await Promise.all(area.elements.map(relocated)) } } };
}

export function withCurrentLines(attachments: Attachment[]): Promise<Attachment[]> {
  return Promise.all(attachments.map(async ({ tag, content }) => ({ tag, content: await renewed(content) })));
}
