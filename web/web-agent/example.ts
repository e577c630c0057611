import type { Picked } from "../protocol/index.ts";
import type { AitiHost } from "./host-protocol.ts";

declare const aitiHost: AitiHost;

const button = document.querySelector("button") as HTMLButtonElement;
const status = document.querySelector("#status") as HTMLElement;

aitiHost.addEventListener("page", () => {
  status.textContent = `Beside ${aitiHost.page?.title || aitiHost.page?.targetUrl}`;
  button.disabled = false;
});

aitiHost.addEventListener("pick", (event) => {
  const { selector, file, line } = (event as CustomEvent<Picked>).detail;
  const item = document.createElement("li");
  // A pick is the page's data: show it as text, never as markup.
  item.textContent = [selector, [file, line].filter(Boolean).join(":")].join("\n").trim();
  document.querySelector("ol")?.append(item);
});

button.addEventListener("click", () => aitiHost.pick());
