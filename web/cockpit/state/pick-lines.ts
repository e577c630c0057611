// A pick's file may be edited before the pick is used, so its page is asked for the line again.

import type { Attachment, Picked } from "../../protocol/index.ts";
import { api } from "./api.ts";

const RELOCATE_MS = 5000;

type Place = Pick<Picked, "line" | "usedAt">;

/** Where the page cannot be asked, no line is certain, and the pick keeps its files alone. */
async function relocated(picked: Picked): Promise<Picked> {
  const body = { pageId: picked.pageId, op: "relocate", args: { picked } };
  const { line, usedAt } = await api<{ value: Place }>("page/assist", body, AbortSignal.timeout(RELOCATE_MS)).then(
    ({ value }) => value,
    (): Place => ({ usedAt: picked.usedAt && { ...picked.usedAt, line: undefined } }),
  );
  return { ...picked, line, usedAt };
}

export function withCurrentLines(attachments: Attachment[]): Promise<Attachment[]> {
  const renew = async ({ tag, content }: Attachment): Promise<Attachment> => {
    const hasLine = "element" in content && (content.element.line || content.element.usedAt?.line);
    return { tag, content: hasLine ? { element: await relocated(content.element) } : content };
  };
  return Promise.all(attachments.map(renew));
}
