import type { Host, WindowPart } from "../host.ts";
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
export const open: WindowPart["open"] = (host) => theWindow(host).open();

export const toggle: WindowPart["toggle"] = (host) => {
  const aiti = theWindow(host);
  if (aiti.isOpen) {
    aiti.close();
  } else {
    aiti.open();
    aiti.focus();
  }
};
