// The tabs of aiti's browser: the header's button, and the view in which the human watches and closes them.

import { computed, useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import type { BrowserTab } from "../../protocol/index.ts";
import { api, report } from "../state/api.ts";
import { browserTabs } from "../state/live.ts";
import { ownProject } from "../state/own-page.ts";
import { allProjects, isOwnProject, unscoped } from "../state/scope.ts";
import { showView, view } from "../state/view.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Sentence } from "../ui/text.tsx";
import { Picture } from "./picture.tsx";
import { t } from "./texts.ts";

/** A page of no known project has no tabs to call its own, so its cockpit shows all. */
const tabs = computed(() => {
  const showsAll = allProjects.value || unscoped.value || !ownProject.value;
  return browserTabs.value.filter(({ project }) => showsAll || !project || isOwnProject(project));
});

export function BrowserButton() {
  const [count, isShown] = [tabs.value.length, view.value === "browser"];
  if (!count && !isShown) return null;
  const label = count === 1 ? t("aiti's browser: 1 tab") : t("aiti's browser: {count} tabs", { count });
  return (
    <button
      type="button"
      class="icon-button browser-button"
      aria-label={label}
      title={label}
      aria-pressed={isShown}
      onClick={() => showView(isShown ? "chat" : "browser")}
    >
      <Icon name="browser" />
      {count > 0 && <span class="browser-count">{count}</span>}
    </button>
  );
}

interface RowProps {
  tab: BrowserTab;
  isWatched: boolean;
  onToggle(): void;
  onClose(): void;
}

function Row({ tab: { pageId, url, title, agent, project, viewport }, isWatched, onToggle, onClose }: RowProps) {
  const name = title || url || pageId;
  const folder = project?.split(/[\\/]/).findLast(Boolean);
  return (
    <li class="browser-tab">
      <div class="browser-tab-line">
        <button type="button" class="browser-tab-toggle" aria-expanded={isWatched} onClick={onToggle}>
          <Icon name="chevron" />
          <b>{name}</b>
          <span class="muted" title={url}>
            {url}
          </span>
          <span class="muted" title={project ?? undefined}>
            {[agent, folder, viewport.replace("x", "×")].filter(Boolean).join(" · ")}
          </span>
        </button>
        <IconButton icon="close" label={t("Close the tab {title}", { title: name })} onClick={onClose} />
      </div>
      {isWatched && <Picture pageId={pageId} title={name} />}
    </li>
  );
}

export function BrowserView() {
  const heading = useRef<HTMLHeadingElement>(null);
  /** `null`: the human has folded the picture away. Until they choose, or once their tab has gone, it is the newest. */
  const chosen = useSignal<string | null | undefined>(undefined);
  const watched =
    chosen.value === null ? undefined : (tabs.value.find(({ pageId }) => pageId === chosen.value) ?? tabs.value.at(-1));
  const close = ({ pageId }: BrowserTab) => {
    // The button that has the focus goes with its tab.
    heading.current?.focus();
    api("browser/close", { pageId }).catch(report);
  };
  return (
    <div class="scroller">
      <section class="column browser" aria-labelledby="browser-heading">
        <h2 id="browser-heading" ref={heading} tabIndex={-1}>
          {t("aiti's browser")}
        </h2>
        <ul>
          {tabs.value.map((tab) => (
            <Row
              key={tab.pageId}
              tab={tab}
              isWatched={tab === watched}
              onToggle={() => {
                chosen.value = tab === watched ? null : tab.pageId;
              }}
              onClose={() => close(tab)}
            />
          ))}
        </ul>
        {!tabs.value.length && (
          <p class="muted" role="status">
            <Sentence text={t("No tab is open. An agent opens one with `page_open`, and you can watch it here.")} />
          </p>
        )}
        <button type="button" class="link" onClick={() => showView("chat")}>
          {t("Back to the conversation")}
        </button>
      </section>
    </div>
  );
}
