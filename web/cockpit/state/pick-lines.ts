// A pick's file may be edited before the pick is used, so its page is asked for the line again.

import type { Attachment, Picked } from "../../protocol/index.ts";
import { assist } from "./pending.ts";

const RELOCATE_MS = 5000;

/** Where the page cannot be asked, no line is certain, and the pick keeps its files alone. */
async function relocated(picked: Picked): Promise<Picked> {
  const filesAlone = { line: undefined, usedAt: picked.usedAt && { ...picked.usedAt, line: undefined } };
  const asked = assist(picked.pageId, "relocate", { picked }, AbortSignal.timeout(RELOCATE_MS));
  const { line, usedAt = null } = await asked.catch(() => filesAlone);
  return { ...picked, line, usedAt };
}

export function withCurrentLines(attachments: Attachment[]): Promise<Attachment[]> {
  const renew = async ({ tag, content }: Attachment): Promise<Attachment> => {
    const hasLine = "element" in content && (content.element.line || content.element.usedAt?.line);
    return { tag, content: hasLine ? { element: await relocated(content.element) } : content };
  };
  return Promise.all(attachments.map(renew));
}
