// Takes the place of the core's button and shortcut. Input here is trusted, so nothing may lead to the cockpit.

import type * as button from "../core/button.ts";
import type * as triggers from "../core/window-triggers.ts";

export const showNote: typeof button.showNote = () => {};
export const installWindowTriggers: typeof triggers.installWindowTriggers = () => {};
