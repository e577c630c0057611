// The build puts this at the start of each part.

import { giveRefs } from "./refs.ts";

giveRefs(Reflect.get(window, "__dbgLauncherInstalled").host);
