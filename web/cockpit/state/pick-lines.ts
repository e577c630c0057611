// A pick's file may be edited before the pick is used, so its page is asked for the line again.

import type { Attached, Attachment, Picked } from "../../protocol/index.ts";
import { assist } from "./pending.ts";

const RELOCATE_MS = 5000;

/** Where the page cannot be asked, no line is certain, and the pick keeps its files alone. */
async function relocated(picked: Picked): Promise<Picked> {
  if (!picked.line && !picked.usedAt?.line) return picked;
  const filesAlone = { line: undefined, usedAt: picked.usedAt && { ...picked.usedAt, line: undefined } };
  const asked = assist(picked.pageId, "relocate", { picked }, AbortSignal.timeout(RELOCATE_MS));
  const { line, usedAt = null } = await asked.catch(() => filesAlone);
  return { ...picked, line, usedAt };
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
