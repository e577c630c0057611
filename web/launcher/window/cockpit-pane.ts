// The cockpit's frame, or in its place the reason why it cannot be shown.

import type { Envelope, FromFrame, ToFrame } from "../../protocol/window.ts";
import type { Host } from "../host.ts";
import { button, icon, make } from "../ui/elements.ts";
import { say, type Word } from "../ui/words.ts";
import { cockpitAddress, cockpitBesideLauncher, proposedAgent } from "./addresses.ts";
import { whyUnreachable } from "./diagnosis.ts";

const PATIENCE_MS = 8000;
const PLUG = "M6 2v3M10 2v3M4 5h8v3a4 4 0 0 1-8 0zM8 12v2.5";

export class CockpitPane {
  readonly element = make("div", { class: "pane" });
  private notice = this.element.appendChild(make("div", { class: "notice", role: "status" }));
  private frame: HTMLIFrameElement | null = null;
  private address: URL | null = null;
  private ready = false;
  /** The connection and bridge that the frame or the notice stands for. */
  private showing = "";
  private framedWhileConnected = false;
  private lastBoot = "";

  constructor(
    private host: Host,
    private popOut: () => void,
    onMessage: (message: FromFrame) => void,
  ) {
    host.always("message", (event: MessageEvent<Envelope<FromFrame> | null>) => {
      const ours = this.frame && event.source === this.frame.contentWindow && event.origin === this.address?.origin;
      if (!ours || !event.isTrusted || event.data?.__aiti !== 1) return;
      if (event.data.type === "aiti_ai_ready") {
        this.ready = this.notice.hidden = true;
        this.lastBoot = "";
        this.boot();
      }
      onMessage(event.data);
    });
  }

  get focusTarget(): HTMLElement | null {
    return this.ready ? this.frame : null;
  }

  send(message: ToFrame): void {
    if (this.ready) this.post(message);
  }

  update(): void {
    const { connection } = this.host.status;
    const state = `${connection} ${this.host.bridge}`;
    // Each retry passes through "connecting", which should not make the explanation flicker.
    if (state !== this.showing && !(connection === "connecting" && this.showing)) {
      this.showing = state;
      if (connection === "connected") this.connected();
      else if (connection === "unadmitted") this.unadmitted();
      else if (connection === "unreachable") void this.unreachable();
      else this.explain("connecting");
    }
    this.boot();
  }

  private post(message: ToFrame) {
    if (this.address) this.frame?.contentWindow?.postMessage({ __aiti: 1, ...message }, this.address.origin);
  }

  private bootMessage(): ToFrame {
    const { bridge, status } = this.host;
    const { pageId, connection } = status;
    const [proposedAiUrl, captures] = [proposedAgent(this.host), !!this.host.capture];
    const wasReset = this.host.kept.wasReset === true;
    return { type: "aiti_ai_boot", payload: { pageId, bridge, connection, proposedAiUrl, captures, wasReset } };
  }

  private boot() {
    const message = this.bootMessage();
    if (JSON.stringify(message) !== this.lastBoot) this.send(message);
    this.lastBoot = JSON.stringify(message);
  }

  private connected() {
    const address = cockpitAddress(this.host);
    if (this.ready && this.framedWhileConnected && this.address?.href === address.href) return;
    const frame = this.load(address);
    this.framedWhileConnected = true;
    this.explain("connecting");
    const giveUp = () => {
      if (this.frame !== frame || this.ready) return;
      const retry = this.action("retry", () => this.connected());
      this.explain("unframed", say("unframedWhy", address.origin), this.popOutAction(), retry);
    };
    const blocked = ({ effectiveDirective, disposition }: SecurityPolicyViolationEvent) =>
      effectiveDirective === "frame-src" && disposition === "enforce" && giveUp();
    document.addEventListener("securitypolicyviolation", blocked, { signal: AbortSignal.timeout(PATIENCE_MS) });
    setTimeout(giveUp, PATIENCE_MS);
  }

  private unadmitted() {
    this.unload();
    this.explain("unadmitted", say("unadmittedWhy", location.origin), this.popOutAction());
  }

  private async unreachable() {
    // A cockpit that is already up reconnects by itself, and holds the human's draft.
    if (this.ready) return;
    const { host, showing } = this;
    const beside = cockpitBesideLauncher(host);
    if (beside) this.load(beside);
    this.explain("connecting");
    const cause = await whyUnreachable(host);
    if (this.ready || this.showing !== showing) return;
    const retry = this.action("retry", () => void this.unreachable());
    const inferred = !beside || beside.href.startsWith(host.bridge) || host.script?.dataset.bridgeUrl;
    const forget = inferred ? [] : [this.action("forgetBridge", () => host.switchBridge(null))];
    this.explain("unreachable", say(cause, new URL(host.bridge).origin), retry, ...forget);
  }

  private load(address: URL) {
    this.unload();
    // Older versions of Chrome know the last permission by its first name, `local-network-access`.
    const allow = "display-capture; clipboard-write; loopback-network; local-network-access";
    this.frame = make("iframe", { title: "aiti", allow });
    this.address = address;
    // First, since a frame that is inserted without an address loads a blank page at once.
    this.element.prepend(this.frame);
    // Where the browser hides the page's origin from the frame, this tells it whom to answer.
    this.frame.addEventListener("load", () => this.ready || this.post(this.bootMessage()));
    if (this.host.loadFrame) this.host.loadFrame(this.frame, address.href);
    else this.frame.src = address.href;
    return this.frame;
  }

  private unload() {
    this.frame?.remove();
    this.frame = null;
    this.ready = this.framedWhileConnected = false;
  }

  private explain(title: Word, why = "", ...actions: HTMLElement[]) {
    const explanation = [icon(PLUG), make("h2", {}, say(title)), make("p", {}, why), make("div", {}, ...actions)];
    this.notice.replaceChildren(...(why ? explanation : [make("p", {}, say(title))]));
    this.notice.hidden = false;
  }

  private action(word: Word, act: () => void) {
    return button(this.host, { class: "action" }, say(word), act);
  }

  private popOutAction() {
    return button(this.host, { class: "action primary" }, say("separateWindow"), this.popOut);
  }
}
