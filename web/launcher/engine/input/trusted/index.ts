// The driver for aiti's browser, which sends real input. Files and the clipboard are still handed over by script:
// so the browser gets no path of this machine, and a page nothing that the human has copied.

import type { OwnBrowser } from "../../../host.ts";
import type { InputDriver } from "../driver.ts";
import { type ClipboardContent, OwnClipboard } from "../own-clipboard.ts";
import { divertClipboardApi } from "../scripted/clipboard.ts";
import { scripted } from "../scripted/index.ts";
import { drag } from "./drag.ts";
import { holding, insertText, press, replaceText, selectAll } from "./keyboard.ts";
import { click, hover } from "./pointer.ts";
import { hearInput } from "./send.ts";
import { turnWheel } from "./wheel.ts";

/** The bridge keeps the content, so it outlives the document. */
class KeptClipboard extends OwnClipboard {
  private browser: OwnBrowser;
  private writing: Promise<unknown> | undefined;

  constructor(browser: OwnBrowser) {
    super();
    this.browser = browser;
  }

  override async read(): Promise<ClipboardContent> {
    await this.writing;
    return (await this.browser.ask({ op: "readClipboard" })) as ClipboardContent;
  }

  override write(content: ClipboardContent): void {
    super.write(content);
    // It is refused only once the call is over.
    this.writing = this.browser.ask({ op: "writeClipboard", content }).catch(() => {});
  }
}

export function trusted(browser: OwnBrowser): InputDriver {
  const clipboard = new KeptClipboard(browser);
  return {
    isTrusted: true,
    clipboard,
    watch(view, patches, watch) {
      hearInput(view, patches, watch);
      divertClipboardApi(view, patches, clipboard);
    },
    click,
    hover,
    drag,
    dropFiles: scripted.dropFiles,
    turnWheel,
    holding,
    press,
    replaceText,
    selectAll,
    insertText,
  };
}
