// The client with which a web agent opts in to aiti's window. It defines `window.aitiHost`.

import { isLoopback, webAddress } from "../launcher/window/addresses.ts";
import { AGENT_FRAME_NAME, type AgentBoot, type Envelope, type FromAgent, type ToAgent } from "../protocol/window.ts";

const EVENTS = { aiti_ai_boot: "page", aiti_ai_element: "pick", aiti_ai_pick_cancelled: "cancel" };

/** Any site can frame an agent and feed it made-up picks, so all but local ones must be listed. */
function trustedParent(): string | null {
  const claimed = window.name.startsWith(AGENT_FRAME_NAME) && webAddress(window.name.slice(AGENT_FRAME_NAME.length));
  if (!claimed || parent === window) return null;
  const listed = document.currentScript?.dataset.origins?.split(/[\s,]+/) ?? [];
  if (isLoopback(claimed) || [location.origin, ...listed].includes(claimed.origin)) return claimed.origin;
  console.warn(`aiti: ${claimed.origin} frames this page. To accept it, add it to the script's data-origins.`);
  return null;
}

class AitiHost extends EventTarget {
  /** The app's page, once its launcher has answered. */
  page: AgentBoot | null = null;
  #origin = trustedParent();

  constructor() {
    super();
    addEventListener("message", ({ source, origin, data }: MessageEvent<Envelope<ToAgent> | null>) => {
      if (source !== parent || origin !== this.#origin || data?.__aiti !== 1 || !Object.hasOwn(EVENTS, data.type))
        return;
      if (data.type === "aiti_ai_boot") this.page = data.payload;
      this.dispatchEvent(new CustomEvent(EVENTS[data.type], { detail: data.payload }));
    });
    // By then the page's own scripts are listening.
    const announce = () => this.#send("aiti_ai_ready");
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", announce);
    else announce();
  }

  /** Arms the picker. A `pick` or `cancel` event follows. */
  pick(): void {
    this.#send("aiti_ai_inspect_on");
  }

  cancelPick(): void {
    this.#send("aiti_ai_inspect_off");
  }

  #send(type: FromAgent["type"]) {
    if (this.#origin) parent.postMessage({ __aiti: 1, type }, this.#origin);
  }
}

export type { AitiHost };

Object.assign(window, { aitiHost: new AitiHost() });
