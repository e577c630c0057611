// What the proxy serves as the launcher. It has no part bundled, since the proxy serves those even without a bridge.

import "./addresses.ts";
import { chosenBridge } from "../launcher/core/address.ts";
import { start } from "../launcher/core/start.ts";

start({ locate: (script, chosen) => ({ url: chosen ?? chosenBridge() ?? script?.dataset.bridgeUrl ?? "" }) });
