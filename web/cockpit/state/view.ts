import { signal } from "@preact/signals";
import { keptInBrowser } from "./storage.ts";

export const view = signal<"chat" | "search" | "settings" | "earlier" | "agent" | "browser">("chat");

export const theme = keptInBrowser<"auto" | "light" | "dark">("theme", "auto");

export function showView(name: typeof view.value): void {
  view.value = name;
}
