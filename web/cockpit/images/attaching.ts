// Puts pictures into the draft. The bridge holds their pixels, and the draft only their ids, so they outlive a reload
// and reach the pop-out, and no storage that a page could share has them.

import { computed, signal } from "@preact/signals";
import type { AttachedImage, NewImage, StoredImage } from "../../protocol/index.ts";
import { api, explain, problem } from "../state/api.ts";
import { attach, attachments, detach, edit } from "../state/draft.ts";
import { showView } from "../state/view.ts";
import { encode, MOST_IMAGES } from "./canvas.ts";
import { type Picture, readFile, Unusable } from "./read-file.ts";
import { t } from "./texts.ts";

export const draftImages = computed(() =>
  attachments.value.flatMap(({ tag, content }) => ("image" in content ? [{ tag, image: content.image }] : [])),
);

export const hasRoom = () => draftImages.value.length < MOST_IMAGES;

/** Set while files are being attached. It tells whether all of them were. */
export const preparing = signal<Promise<boolean> | null>(null);

async function upload({ canvas, isPhoto, facts }: Picture): Promise<AttachedImage> {
  const body: NewImage = { data: await encode(canvas, isPhoto) };
  const { id, width, height } = await api<StoredImage>("images", body);
  const [fullWidth = 0, fullHeight = 0] = facts.scaledFrom ?? [];
  const isSmaller = width < fullWidth || height < fullHeight;
  return { ...facts, scaledFrom: isSmaller ? facts.scaledFrom : undefined, id, width, height };
}

/** If this is lost, the bridge erases the image when it has gone unsent for a week. */
const discard = (id: string) => void api("images/discard", { id }).catch(() => {});

export function removeImage(tag: string, { id }: StoredImage): void {
  detach(tag);
  discard(id);
}

/** With `replacedId`, it takes the place and the tag of that image, if the draft still has it. */
export async function attachPicture(picture: Picture, replacedId?: string): Promise<void> {
  const image = await upload(picture);
  const replaced = draftImages.value.find((held) => held.image.id === replacedId);
  if (!replaced) return void attach({ image });
  const { tag } = replaced;
  // The text stays the same, yet this is not the message that the bridge may have stored.
  const unconfirmed = undefined;
  edit({
    unconfirmed,
    attachments: attachments.value.map((held) => (held.tag === tag ? { tag, content: { image } } : held)),
  });
  discard(replaced.image.id);
}

/** Returns why the file was not attached. */
async function attachFile(file: File): Promise<string | undefined> {
  const { name } = file;
  if (!hasRoom()) {
    const values = { most: MOST_IMAGES, name };
    return t("A message takes at most {most} images, so {name} was not attached. Send it in the next one.", values);
  }
  try {
    await attachPicture(await readFile(file));
    return undefined;
  } catch (error) {
    if (error instanceof Unusable) return error.message;
    return t("{name} was not attached. {cause}", { name, cause: explain(error) });
  }
}

const MOST_SHOWN_REFUSALS = 3;

/** One after the other, so that they keep their order. A file that is refused does not stop the rest. */
export function attachFiles(files: File[]): void {
  showView("chat");
  const earlier = preparing.value;
  if (!earlier) problem.value = null;
  const work = (async () => {
    const wereAttached = (await earlier) ?? true;
    const refusals: string[] = [];
    for (const file of files) {
      const refusal = await attachFile(file);
      if (refusal) refusals.push(refusal);
    }
    const more = refusals.length - MOST_SHOWN_REFUSALS;
    const shown = refusals.slice(0, MOST_SHOWN_REFUSALS);
    if (more > 0) shown.push(t("{more} more were not attached either.", { more }));
    if (shown.length) problem.value = shown.join(" ");
    return wereAttached && !refusals.length;
  })();
  preparing.value = work;
  void work.then(() => {
    if (preparing.value === work) preparing.value = null;
  });
}
