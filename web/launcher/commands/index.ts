import type { JsonValue, ReadTabRequest } from "../../protocol/index.ts";
import { readTab } from "../copy/read.ts";
import type { OpsOf } from "../core/parts.ts";
import { assertCoreMatches } from "../core/revision.ts";
import type { Operations } from "../host.ts";
import { browser } from "./browser.ts";
import type { Command, Commands } from "./command.ts";
import { css } from "./css.ts";
import { dom } from "./dom.ts";
import { fillForm, listDialogs } from "./forms.ts";
import { input } from "./input.ts";
import { page } from "./page.ts";
import { capturePieces } from "./picture.ts";
import { runtime } from "./runtime.ts";

const all: Commands<string> = { ...dom, ...css, ...input, ...page, ...runtime, ...browser };
const commands = new Map<string, Command>(Object.entries(all)).set("Page.captureScreenshot", capturePieces);

/** Reading what is hidden is their purpose. The bridge keeps such results out of its history. */
const READS_SECRETS = /^(Runtime\.(evaluate|fetch)$|Storage\.|Browser\.)/;
/** These give a pick, which is masked apart from the path of its source file. */
const GIVES_PICK = /^DOM\.(querySelector|highlight)$/;

export const operations: Operations<OpsOf<"commands">> = {
  async exec({ cmd, args }, call, host) {
    if (cmd !== "Page.reload") assertCoreMatches();
    // Only the bridge itself sends this one.
    if (cmd === "readTab") return readTab(args as ReadTabRequest, host);
    const command = commands.get(cmd);
    if (!command) throw new Error(`This page's launcher is too old to know ${cmd}. Reload the page.`);
    const result = await command(args, call, host);
    return (READS_SECRETS.test(cmd) || GIVES_PICK.test(cmd) ? result : host.mask.all(result)) as JsonValue;
  },
  dialogs: listDialogs,
  fillForm,
};
