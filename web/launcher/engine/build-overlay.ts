// The overlay by which Vite or Next.js shows that the code does not build.

import { quote } from "../dom/text.ts";
import { queryAll } from "../dom/tree.ts";
import { NotYet, type Run } from "./run.ts";

/** A fix that was saved a moment ago removes the overlay within this time. */
const PATIENCE_MS = 500;
const QUOTED_CHARS = 200;

const firstSeen = new WeakMap<Run, number>();

/** Where the error is and what it says, if such an overlay shows. The second selector of each pair is Astro's. */
function readOverlay(): string | undefined {
  for (const { localName, shadowRoot } of queryAll("vite-error-overlay, nextjs-portal")) {
    const text = (selector: string) => shadowRoot?.querySelector(selector)?.textContent ?? "";
    if (localName === "vite-error-overlay")
      return `${text(".file, #code h2")} ${text(".message-body, #message-content")}`;
    if (text("#nextjs__container_errors_label") === "Build Error")
      return `${text(".code-frame-link")} ${text("#nextjs__container_errors_desc")}`;
  }
}

/** Throws if the dev server's overlay is what keeps a step from its target. Closing it would not mend the code. */
export function assertNoBuildOverlay(target: string, run: Run): void {
  const words = readOverlay();
  if (words === undefined) return;
  const error = quote(run.host.mask.text(words.trim()), QUOTED_CHARS);
  const message = `${target} cannot be reached while the dev server shows a build error: ${error}. Fix that first.`;
  const since = firstSeen.get(run) ?? performance.now();
  firstSeen.set(run, since);
  throw performance.now() - since < PATIENCE_MS ? new NotYet(message) : new Error(message);
}
