import { signal, useSignal } from "@preact/signals";
import { explain } from "../state/api.ts";
import { field } from "../state/draft.ts";
import { attachPicture } from "./attaching.ts";
import { Modal } from "./modal.tsx";
import { Pen, type Stroke, withStrokes } from "./pen.tsx";
import type { Picture } from "./read-file.ts";
import { t } from "./texts.ts";

interface Marking {
  picture: Picture;
  /** The draft's image that the picture was read from. */
  imageId?: string;
}

export const marking = signal<Marking | null>(null);

function close(): void {
  marking.value = null;
}

function Marker({ picture, imageId }: Marking) {
  const strokes = useSignal<Stroke[]>([]);
  const attaching = useSignal(false);
  const failure = useSignal("");
  const { redrawn, marked } = picture.facts;
  const erase = () => {
    strokes.value = strokes.value.slice(0, -1);
  };
  const attach = async () => {
    const isDrawnOn = strokes.value.length > 0;
    if (imageId && !isDrawnOn) return close();
    attaching.value = true;
    try {
      const facts = { ...picture.facts, marked: marked || isDrawnOn };
      await attachPicture({ ...picture, canvas: withStrokes(picture.canvas, strokes.value), facts }, imageId);
      close();
      // Until the dialog has closed, the field is inert.
      setTimeout(() => field.current?.focus());
    } catch (error) {
      failure.value = explain(error);
      attaching.value = false;
    }
  };
  return (
    <Modal label={t("Mark with a pen")} onClose={close}>
      <p class="muted">{t("Drag to draw. With the keyboard, arrows move the pen and Shift+arrows draw.")}</p>
      <Pen picture={picture.canvas} strokes={strokes} />
      {redrawn === true && (
        <p>{t("Redrawn from the page, with secrets masked. Details may differ from the screen.")}</p>
      )}
      {redrawn === false && <p>{t("Real pixels. Nothing in them is masked.")}</p>}
      {failure.value && (
        <p class="danger" role="alert">
          {failure.value}
        </p>
      )}
      <div class="row">
        <button type="button" class="button quiet" disabled={!strokes.value.length} onClick={erase}>
          {t("Erase last stroke")}
        </button>
        <span class="spacer" />
        <button type="button" class="button" onClick={close}>
          {t("Cancel")}
        </button>
        <button type="button" class="button primary" disabled={attaching.value} onClick={attach}>
          {t("Attach")}
        </button>
      </div>
    </Modal>
  );
}

export const PenDialog = () => marking.value && <Marker {...marking.value} />;
