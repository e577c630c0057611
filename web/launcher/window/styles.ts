const DARK = `
  --surface: #17171c; --raised: #23232b; --line: #2e2e38; --text: #ececf1; --muted: #a3a3b2; --accent: #5f57ee;
  --shadow: 0 0 0 1px #3a3a42, 0 20px 48px rgb(0 0 0 / 0.5);
`;

/** Shared by the window and the picker. In a shadow root `!important` outranks the page's rules for `[popover]`. */
export const BASE = `
:host {
  all: initial !important; position: fixed !important; top: 0 !important; left: 0 !important;
  width: 0 !important; height: 0 !important; z-index: 2147483647 !important; zoom: var(--aiti-zoom) !important;
}
:host::backdrop { display: none !important; }
:host([data-capturing]) { opacity: 0 !important; }
:host([data-picking]) > :not(.picker, .pins), :host([data-picking]) > :not(.picker, .pins) * {
  opacity: 0 !important; pointer-events: none !important;
}
.aiti {
  --surface: #fff; --raised: #f5f5f8; --line: #e6e6ec; --text: #1b1b22; --muted: #62626f;
  --accent: #4f46e5; --on-accent: #fff;
  --shadow: 0 0 0 1px rgb(20 20 40 / 0.1), 0 4px 10px rgb(20 20 40 / 0.08), 0 20px 48px rgb(20 20 40 / 0.18);
  font: 13px/1.5 Inter, system-ui, -apple-system, "Segoe UI", "PingFang SC", "Noto Sans CJK SC", sans-serif;
  color: var(--text); direction: ltr;
}
@media (prefers-color-scheme: dark) { :host(:not([data-aiti-theme=light])) .aiti { ${DARK} } }
:host([data-aiti-theme=dark]) .aiti { ${DARK} }
@media print { .aiti { display: none !important; } }
.aiti, .aiti * { box-sizing: border-box; }
.aiti[hidden], .aiti [hidden] { display: none !important; }
.aiti button { all: unset; box-sizing: border-box; cursor: pointer; border-radius: 7px; white-space: nowrap; }
.aiti button:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
.aiti svg { width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.4; stroke-linecap: round; stroke-linejoin: round; }
.aiti .action { padding: 6px 12px; font-weight: 550; background: var(--raised); box-shadow: inset 0 0 0 1px var(--line); }
.aiti .action:hover { background: var(--line); }
.aiti .action.primary { background: var(--accent); color: var(--on-accent); box-shadow: none; }
.aiti .action.primary:focus-visible { outline-offset: 2px; }
`;

/** Nothing may overlap the frame, the resize edges included: the cockpit refuses grants while it is covered. */
export const WINDOW = `
.window {
  position: fixed; z-index: 2147483647; display: flex; flex-direction: column; transform-origin: 0 0;
  background: var(--surface); border-radius: 12px; box-shadow: var(--shadow); outline: none;
}
.window:is([data-layout=left], [data-layout=right]) { border-radius: 0; }
.window[data-layout=phone] { border-radius: 14px 14px 0 0; }
.window .bar { display: flex; align-items: center; gap: 2px; height: 36px; padding-right: 5px; flex: none; border-bottom: 1px solid var(--line); }
.window .grip {
  flex: 1; align-self: stretch; display: flex; align-items: center; gap: 6px; padding-left: 9px; min-width: 60px;
  cursor: grab; touch-action: none; user-select: none; font-weight: 650; letter-spacing: 0.01em; border-radius: 11px;
}
.window .grip svg { color: var(--muted); stroke-width: 1.8; }
.window.dragged .grip { cursor: grabbing; }
.window.dragged iframe { pointer-events: none; }
.window .tool { display: grid; place-items: center; width: 28px; height: 28px; flex: none; color: var(--muted); }
.window .tool:hover, .window .tool[aria-pressed=true] { background: var(--raised); color: var(--text); }
.window .views { display: flex; padding: 2px; margin-right: 4px; border-radius: 8px; background: var(--raised); }
.window .views button { padding: 1px 8px; border-radius: 6px; font-size: 12px; color: var(--muted); }
.window .views [aria-pressed=true] { background: var(--surface); color: var(--text); box-shadow: 0 0 0 1px var(--line); }
.window .views [data-cards]::after {
  content: attr(data-cards); margin-left: 5px; padding: 0 5px; border-radius: 8px; font-size: 11px;
  background: var(--accent); color: var(--on-accent);
}
.window .strip { display: flex; align-items: center; gap: 12px; padding: 8px 12px; background: var(--raised); border-bottom: 1px solid var(--line); }
.window .strip span { flex: 1; overflow-wrap: anywhere; }
.window .panes { flex: 1; min-height: 0; position: relative; overflow: hidden; border-radius: inherit; border-top-left-radius: 0; border-top-right-radius: 0; }
.window .pane, .window iframe, .window .notice { position: absolute; inset: 0; width: 100%; height: 100%; border: 0; }
.window .pane[inert] { visibility: hidden; }
.window .agent iframe { background: #fff; }
.window .notice {
  display: flex; flex-direction: column; align-items: center; justify-content: center; gap: 8px; padding: 32px;
  text-align: center; background: var(--surface); overflow: auto;
}
.window .notice svg { width: 44px; height: 44px; padding: 11px; margin-bottom: 6px; border-radius: 12px; stroke-width: 1.1; color: var(--accent); background: var(--raised); }
.window .notice h2 { margin: 0; font-size: 15px; font-weight: 620; }
.window .notice p { margin: 0; max-width: 320px; color: var(--muted); overflow-wrap: anywhere; }
.window .notice div { display: flex; flex-wrap: wrap; justify-content: center; gap: 8px; margin-top: 10px; }
.window .edge { position: absolute; inset: 0; touch-action: none; }
.window [data-edge*=n] { top: -8px; bottom: auto; height: 8px; cursor: ns-resize; }
.window [data-edge*=s] { bottom: -8px; top: auto; height: 8px; cursor: ns-resize; }
.window [data-edge*=w] { left: -8px; right: auto; width: 8px; cursor: ew-resize; }
.window [data-edge*=e] { right: -8px; left: auto; width: 8px; cursor: ew-resize; }
.window :is([data-edge=nw], [data-edge=se]) { width: 20px; cursor: nwse-resize; }
.window :is([data-edge=ne], [data-edge=sw]) { width: 20px; cursor: nesw-resize; }
.window[data-layout=left] .edge:not([data-edge=e]), .window[data-layout=right] .edge:not([data-edge=w]),
.window[data-layout=phone] :is(.edge, .dock, .grip svg) { display: none; }
.window[data-layout=phone] .bar { height: 46px; }
.window[data-layout=phone] .grip { padding-left: 16px; }
.window[data-layout=phone] .tool { width: 44px; height: 44px; }
.aiti-note:has(~ .window:not([hidden])) { display: none; }
.window:has(~ .blocked:not([hidden])) { visibility: hidden; }
.blocked { position: fixed; top: 12px; right: 12px; max-width: 320px; padding: 10px 14px; border-radius: 10px; background: var(--surface); box-shadow: var(--shadow); }
`;
