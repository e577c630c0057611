// The build puts this at the start of each part.

import { giveRefs } from "./refs.ts";
import { useClosedRoots } from "./shadow.ts";

const { host } = Reflect.get(window, "__dbgLauncherInstalled");
giveRefs(host);
useClosedRoots(host.closedRoots);
