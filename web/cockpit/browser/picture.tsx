// The live picture of one tab. The next is asked for only once this one has come, so none queues up.

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { TabPicture } from "../../protocol/index.ts";
import { api, explain } from "../state/api.ts";
import { inView } from "../state/live.ts";
import { Sentence } from "../ui/text.tsx";
import { t } from "./texts.ts";

const FRAME_MS = 100;
const RETRY_MS = 2000;

export function Picture({ pageId, title }: { pageId: string; title: string }) {
  const picture = useSignal<TabPicture | null>(null);
  const failure = useSignal<string | null>(null);
  useEffect(() => {
    if (!inView.value) return;
    const leaving = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const ask = async () => {
      try {
        // After a failure any picture will do, since it shows that the tab is back.
        const seen = failure.value ? "" : (picture.value?.id ?? "");
        const path = `browser/picture?${new URLSearchParams({ pageId, seen })}`;
        const answer = await api<{ picture: TabPicture | null }>(path, undefined, leaving.signal);
        picture.value = answer.picture ?? picture.value;
        failure.value = null;
      } catch (error) {
        if (!leaving.signal.aborted) failure.value = explain(error);
      }
      if (!leaving.signal.aborted) timer = setTimeout(ask, failure.value ? RETRY_MS : FRAME_MS);
    };
    ask();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [pageId, inView.value]);
  const working = picture.value ? t("Live. You can only watch here.") : t("Waiting for the picture…");
  return (
    <figure class="tab-picture">
      {picture.value && <img src={picture.value.dataUrl} alt={t("Live picture of {title}", { title })} />}
      <figcaption class={failure.value ? "danger" : "muted"}>
        <span role="status">
          <Sentence text={failure.value ? t("The picture is not live. {cause}", { cause: failure.value }) : working} />
        </span>
      </figcaption>
    </figure>
  );
}
