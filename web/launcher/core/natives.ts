// Taken before the app runs: it may later install fake timers, mock the network or wrap these itself.
// Plain names such as `setTimeout` are kept by globals.ts.

export const now = Date.now;
export const addListener = window.addEventListener.bind(window);
export const fetchUnrecorded = window.fetch.bind(window);
export const warnUnrecorded = console.warn.bind(console);
export const NativeSocket = WebSocket;
export const { parse, stringify } = JSON;

export { attempt, intercept } from "./intercept.ts";
