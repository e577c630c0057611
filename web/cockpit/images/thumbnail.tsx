import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Image, SentImage } from "../../protocol/index.ts";
import { api } from "../state/api.ts";
import { connection } from "../state/live.ts";
import { t } from "./texts.ts";

interface Props {
  image: SentImage;
  action: string;
  onOpen(dataUrl: string): void;
}

/** Fetched with the human's token, which the address of an `<img>` could not carry, and only once it is in view. */
export function Thumbnail({ image: { id, tag, redrawn }, action, onOpen }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const url = useSignal("");
  const failed = useSignal(false);
  const isConnected = connection.value === "open";
  useEffect(() => {
    if (url.value || !isConnected) return;
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      const image = await api<Image>(`images/show?id=${encodeURIComponent(id)}`).catch(() => null);
      failed.value = !image;
      if (image) url.value = `data:${image.mimeType};base64,${image.data}`;
    });
    observer.observe(button.current as Element);
    return () => observer.disconnect();
  }, [id, isConnected, url, failed]);
  const pixels = typeof redrawn === "boolean" && (redrawn ? t("Redrawn") : t("Real pixels"));
  const failure = failed.value && t("Cannot be shown");
  return (
    <button
      ref={button}
      type="button"
      class="thumbnail"
      aria-label={[action, failure, pixels].filter(Boolean).join(" · ")}
      title={action}
      disabled={!url.value}
      onClick={() => onOpen(url.value)}
    >
      {url.value && <img src={url.value} alt={t("Image {tag}", { tag })} draggable={false} />}
      {failure && <span class="danger">{failure}</span>}
      {pixels && <small>{pixels}</small>}
    </button>
  );
}
