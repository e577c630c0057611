// The button that opens aiti's window, with the number of open cards and a note for when something is wrong.

import { keepPopoverOpen } from "../dom/popover.ts";
import type { Host } from "../host.ts";

const STYLES = `
.aiti-open{all:initial;position:fixed;right:16px;bottom:16px;box-sizing:border-box;display:flex;align-items:center;
gap:7px;height:36px;padding:0 14px 0 12px;border-radius:18px;background:#1c1b22;color:#fff;cursor:pointer;
font:600 14px/1 system-ui,sans-serif;box-shadow:0 0 0 1px #fff3,0 4px 14px #0004}
.aiti-open:hover{background:#34323f}
.aiti-open:focus-visible{outline:2px solid #7c6cff;outline-offset:2px}
.aiti-open::before{content:"";width:8px;height:8px;border-radius:50%;background:#9a98a6}
.aiti-open[data-connection=connected]::before{background:#3ddc97}
.aiti-open[data-connection=unadmitted]::before{background:#ffb84d}
.aiti-open[data-cards]::after{content:attr(data-cards);padding:3px 6px;border-radius:9px;background:#d92d4b;font-size:12px}
.aiti-note{position:fixed;right:16px;bottom:60px;width:min(320px,80vw);padding:12px 14px;border-radius:10px;
background:#1c1b22;color:#fff;font:13px/1.5 system-ui,sans-serif;overflow-wrap:anywhere;box-shadow:0 4px 14px #0004}
.aiti-note:empty,.aiti-open[hidden]{display:none}
@media print{.aiti-open,.aiti-note{display:none}}`;

let note: HTMLElement;

/** Shows a note above the button, once that is drawn. An empty text removes it. */
export function showNote(text: string): void {
  note.textContent = text;
}

export function drawButton(host: Host, clicked: () => void): void {
  const root = host.ui.shadowRoot as ShadowRoot;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];

  const button = Object.assign(document.createElement("button"), {
    className: "aiti-open",
    type: "button",
    ariaLabel: "Open aiti",
    textContent: "aiti",
  });
  note = Object.assign(document.createElement("div"), { className: "aiti-note", role: "status" });
  root.append(button, note);

  host.onStatus(() => {
    const { connection, cards } = host.status;
    button.dataset.connection = connection;
    button.title = `aiti: ${connection}`;
    if (cards) button.dataset.cards = String(cards);
    else delete button.dataset.cards;
    if (connection === "connected") showNote("");
  });
  // The app's focused field keeps the focus, and its open menus stay open.
  host.on(button, "mousedown", (event: Event) => event.preventDefault());
  host.on(button, "pointerover", () => keepPopoverOpen(button));
  host.on(button, "click", (event: Event) => {
    event.preventDefault();
    clicked();
  });
  host.on(note, "click", () => showNote(""));
}
