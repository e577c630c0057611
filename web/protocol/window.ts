// Messages between the launcher's window and the cockpit in its frame. The page can forge all that the launcher
// sends, so none of it may carry authority.

import type { Connection } from "../launcher/host.ts";
import type { Picked } from "./index.ts";

export type ToFrame =
  /** Sent on `aiti_ai_ready` and whenever a field changes. The target is the cockpit's origin. */
  | {
      type: "aiti_ai_boot";
      payload: {
        pageId: string | null;
        bridge: string;
        connection: Connection;
        proposedAiUrl: string | null;
        /** The browser extension may give real pixels, with no question about sharing the tab. */
        captures: boolean;
        /** Reset was the last change of this tab's addresses, perhaps in the cockpit of another bridge. */
        wasReset: boolean;
      };
    }
  /** The web agent at `url` said that it is ready, or stayed silent for 10 s. */
  | { type: "aiti_ai_probed"; payload: { url: string; ready: boolean } }
  /** The frame was moved, resized or shown. */
  | { type: "aiti_ai_moved"; payload?: undefined }
  /** aiti's UI is off the screen, as `aiti_ai_hide_self` asked. */
  | { type: "aiti_ai_hidden"; payload?: undefined }
  | { type: "aiti_ai_shown"; payload: { shown: boolean } };

export type FromFrame =
  | { type: "aiti_ai_ready"; payload?: undefined }
  /** `null` switches back to the cockpit. */
  | { type: "aiti_ai_set_url"; payload: { url: string | null } }
  | { type: "aiti_ai_set_bridge"; payload: { url: string | null } }
  /** The theme and language of the cockpit's settings, for the window around it. */
  | { type: "aiti_ai_look"; payload: { theme: "auto" | "light" | "dark"; language: "en" | "zh" } }
  | { type: "aiti_ai_hide_self"; payload?: undefined }
  | { type: "aiti_ai_show_self"; payload?: undefined }
  | { type: "aiti_ai_pop_out"; payload?: undefined }
  | { type: "aiti_ai_close"; payload?: undefined }
  /** How many questions and answers wait for a human whose tab is hidden; 0 once it is visible. */
  | { type: "aiti_ai_unseen"; payload: { count: number } }
  /** Forgets the window's place and size, and the chosen bridge. */
  | { type: "aiti_ai_reset"; payload?: undefined };

export type Envelope<Message> = Message & { __aiti: 1 };

/** A web agent's frame is named this plus the page's origin, which tells it where to address its messages. */
export const AGENT_FRAME_NAME = "aiti-web-agent ";

export interface AgentBoot {
  pageId: string | null;
  targetUrl: string;
  title: string;
}

export type ToAgent =
  | { type: "aiti_ai_boot"; payload: AgentBoot }
  | { type: "aiti_ai_element"; payload: Picked }
  | { type: "aiti_ai_pick_cancelled"; payload?: undefined };

export type FromAgent = { type: "aiti_ai_ready" | "aiti_ai_inspect_on" | "aiti_ai_inspect_off" };
