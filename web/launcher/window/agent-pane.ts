// A web agent's page. It holds no role: it may ask for a pick, and it hears of picks and of which page it is beside.

import type { Picked } from "../../protocol/index.ts";
import { AGENT_FRAME_NAME, type FromAgent, type ToAgent } from "../../protocol/window.ts";
import type { Host } from "../host.ts";
import { make } from "../ui/elements.ts";
import { say } from "../ui/words.ts";

const PROBE_MS = 10_000;
// All but navigating the app's tab.
const SANDBOX = ["scripts", "same-origin", "forms", "modals", "downloads", "popups", "popups-to-escape-sandbox"];

export class AgentPane {
  readonly element = make("div", { class: "pane agent", inert: "" });
  /** Whether the page said in time that it speaks the protocol. Stays pending if the pane is removed first. */
  readonly probed: Promise<boolean>;
  private frame: HTMLIFrameElement;
  private life = new AbortController();
  private picking: AbortController | null = null;
  /** Older clients say `dbg_` for `aiti_`, and are answered likewise. */
  private dialect: "aiti" | "dbg" | null = null;

  constructor(
    private host: Host,
    readonly address: URL,
  ) {
    const src = new URL(address);
    // Those older clients keep silent without this fragment.
    src.hash ||= "__dbg_aiwin=1";
    this.frame = make("iframe", {
      title: say("agent"),
      name: AGENT_FRAME_NAME + location.origin,
      sandbox: SANDBOX.map((right) => `allow-${right}`).join(" "),
      allow: "clipboard-write",
      src: src.href,
    });
    this.element.append(this.frame);
    this.probed = new Promise((resolve) => {
      const { signal } = this.life;
      setTimeout(() => signal.aborted || resolve(false), PROBE_MS);
      addEventListener("message", (event) => this.hear(event, () => resolve(true)), { signal });
    });
  }

  get focusTarget(): HTMLElement {
    return this.frame;
  }

  async pick(): Promise<void> {
    this.picking = new AbortController();
    const picker = await this.host.load<typeof import("../picker/index.ts")>("picker");
    const signal = AbortSignal.any([this.picking.signal, this.life.signal]);
    if (!(await picker.pick(this.host, signal))) this.send({ type: "aiti_ai_pick_cancelled" });
  }

  tell(picked: Picked): void {
    this.send({ type: "aiti_ai_element", payload: picked });
  }

  remove(): void {
    this.life.abort();
    this.element.remove();
  }

  private hear({ source, origin, data, isTrusted }: MessageEvent, onReady: () => void) {
    if (!isTrusted || source !== this.frame.contentWindow || origin !== this.address.origin) return;
    const type = String(data?.type).replace(/^dbg_/, "aiti_") as FromAgent["type"];
    if (type === "aiti_ai_ready") {
      this.dialect = type === data.type ? "aiti" : "dbg";
      const { status, mask } = this.host;
      const payload = { pageId: status.pageId, targetUrl: mask.url(location.href), title: document.title };
      this.send({ type: "aiti_ai_boot", payload });
      onReady();
    } else if (type === "aiti_ai_inspect_on" && this.dialect) void this.pick();
    else if (type === "aiti_ai_inspect_off") this.picking?.abort();
  }

  private send({ type, payload }: ToAgent) {
    if (!this.dialect) return;
    const message = { [`__${this.dialect}`]: 1, type: type.replace("aiti", this.dialect), payload };
    this.frame.contentWindow?.postMessage(message, this.address.origin);
  }
}
