import type { Operations } from "../host.ts";
import { browser } from "./browser.ts";
import type { Args } from "./command.ts";
import { css } from "./css.ts";
import { dom } from "./dom.ts";
import { fillForm, listDialogs } from "./forms.ts";
import { input } from "./input.ts";
import { page } from "./page.ts";
import { runtime } from "./runtime.ts";

const commands = new Map(Object.entries({ ...dom, ...css, ...input, ...page, ...runtime, ...browser }));

export const operations: Operations = {
  exec({ cmd, args }: { cmd: string; args?: Args }, call, host) {
    const command = commands.get(cmd);
    if (!command) throw new Error(`This page's launcher is too old to know ${cmd}. Reload the page.`);
    return command(args ?? {}, call, host);
  },
  dialogs: listDialogs,
  fillForm,
};
