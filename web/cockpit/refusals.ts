// The bridge speaks English, and of a page it speaks to agents. These are the refusals that a human commonly meets.

import type { ErrorCode } from "../protocol/index.ts";
import type { BridgeError } from "./bridge-client.ts";
import { t } from "./i18n.ts";

const PAGE_GONE = "That page is gone. Open the app again.";
const PAGE_SILENT = "That page does not respond. Bring its tab to the front, then try again.";

const WORDS: Partial<Record<ErrorCode, Parameters<typeof t>[0]>> = {
  sign_in_link_spent: "This sign-in link is used or expired. Run `aiti open` for a new one.",
  unknown_pairing_code: "No cockpit shows that code now. Type the code that it shows.",
  text_too_long: "The text is too long: the limit is 1 MiB. Shorten it, or save it in a file and send the path.",
  page_gone: PAGE_GONE,
  page_left_during_call: PAGE_GONE,
  page_frozen: PAGE_SILENT,
  page_unresponsive: PAGE_SILENT,
  message_not_waiting: "That message is not waiting: an agent has it, or it was cancelled. Send a new one.",
  question_closed: "This question is closed already.",
  file_outside_project:
    "That file is not inside the page's project. Run `aiti proxy` or the Vite plugin in the project's folder.",
  no_editor: "No editor was found. Set AITI_OPEN_CMD, for example to `code`, and restart the bridge.",
};

export function refusalInWords({ code, message }: BridgeError): string {
  const words = code && WORDS[code];
  return words ? t(words) : message;
}
