import { useSignal } from "@preact/signals";
import type { Message, SentImage } from "../../protocol/index.ts";
import { Modal } from "./modal.tsx";
import { t } from "./texts.ts";
import { Thumbnail } from "./thumbnail.tsx";

const imagesOf = ({ payload }: Message) => (payload as { attachedImages?: SentImage[] } | null)?.attachedImages ?? [];

function Sent({ image }: { image: SentImage }) {
  const { tag } = image;
  const shownUrl = useSignal("");
  const show = (url: string) => {
    shownUrl.value = url;
  };
  return (
    <li>
      <Thumbnail image={image} action={t("Open {tag}", { tag })} onOpen={show} />
      {shownUrl.value && (
        <Modal label={t("Image {tag}", { tag })} onClose={() => show("")}>
          <img src={shownUrl.value} alt={t("Image {tag}", { tag })} />
          <div class="row">
            <span class="muted">
              {tag} {image.width} × {image.height}
            </span>
            <span class="spacer" />
            <a class="button" href={shownUrl.value} download={tag.slice(1, -1)}>
              {t("Save")}
            </a>
            <button type="button" class="button" onClick={() => show("")}>
              {t("Close")}
            </button>
          </div>
        </Modal>
      )}
    </li>
  );
}

/** For a message of the human's. */
export function SentImages({ message }: { message: Message }) {
  const images = imagesOf(message);
  if (!images.length) return null;
  return (
    <ul class="sent-images" aria-label={t("Images")}>
      {images.map((image) => (
        <Sent key={image.id} image={image} />
      ))}
    </ul>
  );
}

export function CopyLeavesImages({ message }: { message: Message }) {
  return imagesOf(message).length ? <p>{t("Copy takes the text alone. Open an image to save it.")}</p> : null;
}
