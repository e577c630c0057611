import * as obstacles from "../obstacles/index.ts";
import { findBridge } from "./address.ts";
import { start } from "./start.ts";

// What keeps the page from its bridge would keep the obstacles from loading too.
start({ locate: findBridge, load: (name) => (name === "obstacles" ? obstacles : undefined) });
