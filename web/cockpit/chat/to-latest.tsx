import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import { t } from "../i18n.ts";
import { IconButton } from "../ui/icon.tsx";

const FAR_PIXELS = 200;

/** Shows while the reader is far from the end of a reversed column, whose `scrollTop` counts down from 0. */
export function ToLatest({ scroller }: { scroller: RefObject<HTMLElement | null> }) {
  const far = useSignal(false);
  useEffect(() => {
    const element = scroller.current;
    const note = () => {
      far.value = (element?.scrollTop ?? 0) < -FAR_PIXELS;
    };
    element?.addEventListener("scroll", note);
    return () => element?.removeEventListener("scroll", note);
  }, [scroller, far]);
  const jump = () => {
    scroller.current?.scrollTo(0, 0);
    scroller.current?.focus({ preventScroll: true });
  };
  return (
    <div class="to-latest">{far.value && <IconButton icon="send" label={t("Go to the latest")} onClick={jump} />}</div>
  );
}
