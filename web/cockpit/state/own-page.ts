// The page, origin and project that this cockpit is about, also while that page is away.

import { computed, effect } from "@preact/signals";
import { framed, link, parentOrigin } from "./launcher.ts";
import { isBound, page, sites } from "./live.ts";
import { keptInTab } from "./storage.ts";

interface Seen {
  pageId: string;
  origin: string;
  /** It has been some project's, if not at present. */
  hadProject: boolean;
}

const lastSeen = keptInTab<Seen | null>(`page.${parentOrigin ?? link.get("page")}`, null);

export const ownPageId = computed(
  () => page.value?.pageId ?? lastSeen.value?.pageId ?? (framed ? undefined : (link.get("page") ?? undefined)),
);

export const ownOrigin = computed(() => page.value?.origin ?? parentOrigin ?? lastSeen.value?.origin);

export const ownProject = computed(
  () => (page.value ?? sites.value.find((site) => site.origin === ownOrigin.value))?.project ?? null,
);

/** Its proxy or plugin has ended. */
export const lostProject = computed(() => !ownProject.value && !!lastSeen.value?.hadProject);

export function rememberOwnPage(): void {
  effect(() => {
    if (!page.value || !isBound()) return;
    const { pageId, origin, project } = page.value;
    const before = lastSeen.peek();
    if (before?.pageId !== pageId || (project && !before.hadProject))
      lastSeen.value = { pageId, origin, hadProject: !!project };
  });
}
