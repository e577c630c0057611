// An address such as `mailto:` starts another program on the human's machine, with no request for the bridge to refuse.

import { post } from "./channel.ts";

/** The browser shows these itself, or refuses them. */
const STAYS_INSIDE = /^(https?|about|blob|data|javascript):/;

export function keepFromOtherPrograms(): void {
  window.navigation?.addEventListener("navigate", (event) => {
    if (STAYS_INSIDE.test(event.destination.url) || event.destination.sameDocument) return;
    event.preventDefault();
    post("refusedAddress");
  });
}
