// The driver for aiti's browser, which sends real input. Dropped files and the clipboard are handed over by script, so
// that a page gets nothing that the human has copied.

import { quote } from "../../../dom/text.ts";
import type { Host, OwnBrowser } from "../../../host.ts";
import { divertClipboardApi } from "../clipboard-api.ts";
import type { InputDriver } from "../driver.ts";
import { type ClipboardContent, OwnClipboard } from "../own-clipboard.ts";
import { scripted } from "../scripted/index.ts";
import { chooseFiles } from "./files.ts";
import { holding, insertText, press, replaceText, selectAll } from "./keyboard.ts";
import { hearInput } from "./send.ts";
import { fingerOrMouse } from "./touch.ts";
import { turnWheel } from "./wheel.ts";

const SHOWN_CHARS = 200;

/** The bridge keeps the content, so it outlives the document. */
class KeptClipboard extends OwnClipboard {
  private browser: OwnBrowser;

  constructor(browser: OwnBrowser) {
    super();
    this.browser = browser;
  }

  override read(): Promise<ClipboardContent> {
    return this.browser.clipboard.read();
  }

  override write(content: ClipboardContent): void {
    super.write(content);
    this.browser.clipboard.write(content);
  }
}

export function trusted(browser: OwnBrowser, mask: Host["mask"]): InputDriver {
  const clipboard = new KeptClipboard(browser);
  return {
    isTrusted: true,
    clipboard,
    watch(view, patches, watch) {
      hearInput(view, patches, watch);
      divertClipboardApi(view, patches, {
        read: () => clipboard.read(),
        write(content) {
          clipboard.write(content);
          const text = content["text/plain"];
          watch.note({
            kind: "appCopied",
            shown: text ? quote(mask.text(text), SHOWN_CHARS) : "a picture or other data",
          });
        },
      });
    },
    ...fingerOrMouse,
    chooseFiles,
    dropFiles: scripted.dropFiles,
    turnWheel,
    holding,
    press,
    replaceText,
    selectAll,
    insertText,
  };
}
