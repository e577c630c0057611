// The bridge speaks English, and of a page it speaks to agents. These are the refusals that a human commonly meets.

import { t } from "./i18n.ts";

const KNOWN: [start: RegExp, text: Parameters<typeof t>[0]][] = [
  [/^This sign-in link is used/, "This sign-in link is used or expired. Run `aiti open` for a new one."],
  [/^No cockpit shows that code/, "No cockpit shows that code now. Type the code that it shows."],
  [
    /^The text has \d+ bytes/,
    "The text is too long: the limit is 1 MiB. Shorten it, or save it in a file and send the path.",
  ],
  [/^(That page|Page \S+) (is gone|was closed)/, "That page is gone. Open the app again."],
  [
    /^The browser has frozen page|^Page \S+ does not respond/,
    "That page does not respond. Bring its tab to the front, then try again.",
  ],
  [
    /^That message is not waiting/,
    "That message is not waiting: an agent has it, or it was cancelled. Send a new one.",
  ],
  [/^This question is closed/, "This question is closed already."],
  [
    /^That file is not inside/,
    "That file is not inside the page's project. Run `aiti proxy` or the Vite plugin in the project's folder.",
  ],
  [/^No editor was found/, "No editor was found. Set AITI_OPEN_CMD, for example to `code`, and restart the bridge."],
];

export function refusalInWords(message: string): string {
  const known = KNOWN.find(([start]) => start.test(message));
  return known ? t(known[1]) : message;
}
