import type { Picked } from "../../protocol/index.ts";
import type { FromFrame } from "../../protocol/window.ts";
import { normalise } from "../core/address.ts";
import type { Host } from "../host.ts";
import { adopt, button, make } from "../ui/elements.ts";
import { FocusReturn, hideFocusLoss, takeFocus } from "../ui/focus.ts";
import { PICKED, PICKING, RAISED } from "../ui/signals.ts";
import { language, say, speakAs } from "../ui/words.ts";
import { cockpitAddress, webAddress } from "./addresses.ts";
import { AgentPane } from "./agent-pane.ts";
import { CockpitPane } from "./cockpit-pane.ts";
import { Placement } from "./placement.ts";
import { WINDOW } from "./styles.ts";
import { titleBar, type View } from "./title-bar.ts";
import { markTitle } from "./title-mark.ts";

/** The UI comes back by itself should the cockpit fail in the middle of a capture. */
const LONGEST_CAPTURE_MS = 15_000;

export class AitiWindow {
  private element = make("section", { class: "aiti window", tabindex: "-1", hidden: "" });
  private strip = make("div", { class: "strip", role: "alert", hidden: "" });
  private panes = make("div", { class: "panes" });
  /** Stands in for the window where the browser cannot move it into a modal dialog. */
  private blocked = make("div", { class: "aiti blocked", role: "status", hidden: "" });
  private underModal = false;
  private bar: ReturnType<typeof titleBar>;
  private placement: Placement;
  private cockpit: CockpitPane;
  private agent: AgentPane | null = null;
  /** An address on probe. It replaces `agent` only if it answers. */
  private candidate: AgentPane | null = null;
  private view: View = "cockpit";
  /** A card brought the cockpit forward, and the web agent returns once the cards are answered. */
  private interrupted = false;
  private seen: { cards: number; aiUrl: string | null } = { cards: 0, aiUrl: null };
  private focusReturn: FocusReturn;
  private captureTimer = 0;
  private toldShown: boolean | null = null;

  constructor(private host: Host) {
    speakAs(host.ui);
    const popOut = () => this.popOut();
    this.cockpit = new CockpitPane(host, popOut, (message) => this.obey(message));
    this.bar = titleBar(host, {
      popOut,
      close: () => this.close(),
      dock: () => this.placement.toggleDock(),
      pick: () => void this.agent?.pick(),
      show: (view) => this.show(view),
    });
    this.element.append(this.bar.element, this.strip, this.panes);
    this.panes.append(this.cockpit.element);
    this.placement = new Placement(host, this.element, () => this.moved());
    this.placement.moveBy(this.bar.grip);
    adopt(host, WINDOW).append(this.element, this.blocked);

    hideFocusLoss(host, this.element);
    this.focusReturn = new FocusReturn(host, this.element);
    host.onStatus(() => this.followStatus());
    host.on(this.element, "keydown", (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      this.close();
    });
    host.intercept((event) => {
      const { type, code, altKey, shiftKey } = event as KeyboardEvent;
      if (!this.blocked.hidden && type === "keydown" && code === "KeyO" && altKey && shiftKey) popOut();
    });
    host.ui.addEventListener(RAISED, (event) => {
      this.underModal = (event as CustomEvent<boolean>).detail;
      this.show(this.view, this.interrupted);
      this.moved();
    });
    host.ui.addEventListener(PICKING, () => this.moved());
    host.ui.addEventListener(PICKED, (event) => this.agent?.tell((event as CustomEvent<Picked>).detail));
  }

  get isOpen(): boolean {
    return !this.element.hidden;
  }

  open(): void {
    if (!this.isOpen) {
      this.element.hidden = false;
      this.host.kept.windowOpen = true;
      this.placement.apply();
    }
    this.followStatus();
  }

  focus(): void {
    const pane = this.view === "agent" ? this.agent : this.cockpit;
    this.focusReturn.noteCurrent();
    takeFocus(this.host, pane?.focusTarget ?? this.element);
  }

  close(): void {
    this.focusReturn.giveBack();
    this.element.hidden = true;
    this.host.kept.windowOpen = false;
    this.show(this.view);
  }

  private get focused() {
    return this.host.ui.shadowRoot?.activeElement ?? null;
  }

  private followStatus() {
    const { cards, aiUrl } = this.host.status;
    const before = this.seen;
    this.seen = { cards, aiUrl };
    this.cockpit.update();
    if (aiUrl !== before.aiUrl) void this.openSavedAgent(webAddress(aiUrl));
    if (cards > before.cards && this.view === "agent") this.show("cockpit", true);
    else if (!cards && this.interrupted) this.show("agent");
    else this.show(this.view, this.interrupted);
  }

  private show(view: View, interrupted = false) {
    this.view = this.agent ? view : "cockpit";
    this.interrupted = interrupted;
    const { focused } = this;
    this.cockpit.element.inert = this.view !== "cockpit";
    if (this.agent) this.agent.element.inert = this.view !== "agent";
    // Keys would go on to the frame that has just been hidden.
    if (focused?.closest(".pane[inert]")) this.focus();
    this.blocked.hidden = !(this.underModal && this.isOpen);
    this.blocked.textContent = this.blocked.hidden ? "" : say("underModal");
    this.updateBar();
    this.tellShown();
  }

  private tellShown() {
    const shown = this.isOpen && !this.underModal && this.view === "cockpit";
    if (shown === this.toldShown) return;
    this.toldShown = shown;
    this.cockpit.send({ type: "aiti_ai_shown", payload: { shown } });
    if (shown) this.moved();
  }

  private updateBar() {
    Object.assign(this.element, { lang: language(), ariaLabel: say("window") });
    this.bar.update({ view: this.view, hasAgent: !!this.agent, docked: !!this.placement.box.dock });
  }

  private moved() {
    this.updateBar();
    this.cockpit.send({ type: "aiti_ai_moved" });
  }

  private obey(message: FromFrame) {
    switch (message.type) {
      case "aiti_ai_ready":
        this.toldShown = null;
        this.tellShown();
        // A click that comes before the picker is armed would reach the app. A failure shows when it is used.
        this.host.load("picker").catch(() => {});
        // The human opened the window, and it has held the focus while the frame loaded.
        if (this.focused === this.element) takeFocus(this.host, this.cockpit.focusTarget ?? this.element);
        return this.hideForCapture(false);
      case "aiti_ai_set_url":
        this.host.kept.wasReset = false;
        return void this.probe(message.payload?.url ?? null);
      case "aiti_ai_set_bridge":
        this.host.kept.wasReset = false;
        return this.host.switchBridge(normalise(message.payload?.url) ?? null);
      case "aiti_ai_look":
        this.host.ui.lang = message.payload.language;
        this.host.ui.dataset.aitiTheme = message.payload.theme;
        return this.updateBar();
      case "aiti_ai_hide_self":
        this.hideForCapture(true);
        // The second frame callback runs once the first has been painted.
        return void requestAnimationFrame(() =>
          requestAnimationFrame(() => this.cockpit.send({ type: "aiti_ai_hidden" })),
        );
      case "aiti_ai_show_self":
        return this.hideForCapture(false);
      case "aiti_ai_pop_out":
        return this.popOut();
      case "aiti_ai_unseen":
        return markTitle(message.payload.count);
      case "aiti_ai_close":
        return this.close();
      case "aiti_ai_reset":
        this.placement.box = undefined;
        this.host.kept.wasReset = true;
        void this.probe(null);
        return this.host.switchBridge(null);
    }
  }

  private hideForCapture(hidden: boolean) {
    clearTimeout(this.captureTimer);
    this.host.ui.toggleAttribute("data-capturing", hidden);
    if (hidden) this.captureTimer = window.setTimeout(() => this.hideForCapture(false), LONGEST_CAPTURE_MS);
    else this.moved();
  }

  private frameAgent(address: URL) {
    const pane = new AgentPane(this.host, address);
    this.panes.append(pane.element);
    return pane;
  }

  private useAgent(pane: AgentPane | null) {
    this.agent?.remove();
    this.agent = pane;
    this.strip.hidden = true;
    const waiting = this.host.status.cards > 0;
    this.show(waiting ? "cockpit" : "agent", waiting);
  }

  private async probe(url: string | null) {
    this.candidate?.remove();
    this.candidate = null;
    if (url === null) return this.useAgent(null);
    const address = webAddress(url);
    const pane = address && this.frameAgent(address);
    this.candidate = pane;
    const ready = (await pane?.probed) ?? false;
    this.candidate = null;
    this.cockpit.send({ type: "aiti_ai_probed", payload: { url, ready } });
    if (ready) this.useAgent(pane);
    else pane?.remove();
  }

  private async openSavedAgent(address: URL | null) {
    if (address?.href === this.agent?.address.href) return;
    const pane = address && this.frameAgent(address);
    this.useAgent(pane);
    if (!pane || (await pane.probed)) return;
    this.show("cockpit");
    this.warn(say("agentSilent", pane.address.href));
  }

  private popOut() {
    const address = cockpitAddress(this.host);
    const { pageId } = this.host.status;
    if (pageId) address.hash = `page=${encodeURIComponent(pageId)}`;
    const popup = window.open(address, `aiti-${pageId}`, "popup,width=460,height=760");
    if (popup) this.close();
    else this.warn(say("popupBlocked"));
  }

  private warn(text: string) {
    const dismiss = button(this.host, { class: "action" }, say("dismiss"), () => {
      this.strip.hidden = true;
      this.moved();
    });
    this.strip.replaceChildren(make("span", {}, text), dismiss);
    this.strip.hidden = false;
    this.moved();
  }
}
