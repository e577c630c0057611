import type { Host } from "../host.ts";
import { float } from "./top-layer.ts";
import { AitiWindow } from "./window.ts";

export { float };

let only: AitiWindow | undefined;

function theWindow(host: Host): AitiWindow {
  float(host);
  only ??= new AitiWindow(host);
  return only;
}

/** For whatever opens the window unasked: the focus stays where the human has it. */
export function open(host: Host): void {
  theWindow(host).open();
}

export function toggle(host: Host): void {
  const aiti = theWindow(host);
  if (aiti.isOpen) {
    aiti.close();
  } else {
    aiti.open();
    aiti.focus();
  }
}
