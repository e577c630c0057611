import type { AttachedImage } from "../../protocol/index.ts";
import { t as common } from "../i18n.ts";
import { insert } from "../state/draft.ts";
import { IconButton } from "../ui/icon.tsx";
import { takingPicture } from "./area.ts";
import { draftImages, preparing, removeImage } from "./attaching.ts";
import { decode, scaled } from "./canvas.ts";
import { marking } from "./pen-dialog.tsx";
import { t } from "./texts.ts";
import { Thumbnail } from "./thumbnail.tsx";

function DraftImage({ tag, image }: { tag: string; image: AttachedImage }) {
  const mark = async (url: string) => {
    const { canvas } = scaled(await decode(url), 1);
    marking.value = {
      picture: { canvas, isPhoto: url.startsWith("data:image/jpeg"), facts: image },
      imageId: image.id,
    };
  };
  return (
    <li>
      <Thumbnail key={image.id} image={{ ...image, tag }} action={t("Mark {tag} with a pen", { tag })} onOpen={mark} />
      <button type="button" class="tag" title={common("Put {tag} into the text", { tag })} onClick={() => insert(tag)}>
        {tag}
      </button>
      <IconButton icon="close" label={common("Remove {tag}", { tag })} onClick={() => removeImage(tag, image)} />
    </li>
  );
}

export function DraftImages() {
  const activity = takingPicture.value ? t("Taking the picture…") : preparing.value && t("Preparing an image…");
  if (!draftImages.value.length && !activity) return null;
  return (
    <ul class="draft-images" aria-label={t("Images")}>
      {draftImages.value.map((held) => (
        <DraftImage key={held.tag} {...held} />
      ))}
      {activity && (
        <li>
          <span class="thumbnail" role="status">
            {activity}
          </span>
        </li>
      )}
    </ul>
  );
}
