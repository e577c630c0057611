// Some things happen only after a gesture of a real human. An app that asks for one must not look dead.

import { isTag } from "../../dom/tree.ts";
import type { InputDriver } from "../input/driver.ts";
import type { Note } from "../notes.ts";
import { isNewTab } from "./links.ts";
import type { Patches } from "./patches.ts";

export interface GestureListener {
  note(note: Note): void;
  /** The app has tried to open this input's file chooser. */
  chooser(input: HTMLInputElement): void;
  maskUrl(url: string): string;
}

export function watchGestures(
  view: typeof window,
  patches: Patches,
  driver: InputDriver,
  listener: GestureListener,
): void {
  const refused = (attempt: string) => listener.note({ kind: "refused", attempt });
  const guarded: [object | undefined, string[]][] = [
    [view.Element.prototype, ["requestFullscreen", "requestPointerLock"]],
    [view.Clipboard?.prototype, ["read", "readText", "write", "writeText"]],
    [view.Navigator.prototype, ["share"]],
    [view.MediaDevices?.prototype, ["getDisplayMedia"]],
    [view, ["showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"]],
  ];
  // After aiti's own paste an editor may ask the clipboard for more. What is there is the human's, not that text.
  let pasted = false;
  patches.listen(view, "paste", (event) => {
    pasted ||= !event.isTrusted;
  });
  for (const type of ["pointerdown", "keydown"]) {
    patches.listen(view, type, () => {
      pasted &&= !driver.isTrusted;
    });
  }
  for (const [owner, methods] of guarded) {
    for (const method of methods) {
      const name = owner === view.Clipboard?.prototype ? `clipboard.${method}()` : `${method}()`;
      patches.wrap(owner, method, (original) => {
        return function (...args) {
          if (pasted && method.startsWith("read")) {
            return Promise.reject(new view.DOMException("The paste did not use the clipboard.", "NotAllowedError"));
          }
          // What the app copies at an agent's click is put within reach of the paste key.
          if (method === "writeText" && !driver.isTrusted) driver.clipboard.write({ "text/plain": String(args[0]) });
          return original.apply(this, args)?.then(
            (value: unknown) => {
              // The trusted driver tells what was copied.
              if (!(driver.isTrusted && method.startsWith("write"))) listener.note({ kind: "called", method: name });
              return value;
            },
            (error: Error) => {
              if (!view.navigator.userActivation?.isActive || error.name === "NotAllowedError") refused(name);
              throw error;
            },
          );
        };
      });
    }
  }
  /** An app may have a function of its own by such a name. */
  const ifBuiltIn = (name: "open" | "print") => (String(view[name]).includes("[native code]") ? view : undefined);
  patches.after(ifBuiltIn("open"), "open", (opened, _, [url = "", target, features = ""]) => {
    if (target && !isNewTab(String(target), view)) return;
    const address = listener.maskUrl(String(url));
    const unknowable = /noopener|noreferrer/.test(String(features));
    if (opened) listener.note({ kind: "openedWindow", url: address });
    else if (unknowable) listener.note({ kind: "newTab", url: address });
    else refused(`Opening the window ${address}`);
  });
  // Its dialog would stop the page until the human closes it.
  patches.wrap(ifBuiltIn("print"), "print", () => () => listener.note({ kind: "print" }));
  patches.after(view.Document.prototype, "execCommand", (done, _, [command]) => {
    if (!/^(copy|cut|paste)$/i.test(String(command))) return;
    if (!done) refused(`execCommand("${command}")`);
  });

  // The browser's chooser would block the human's screen, and the agent could not fill it in.
  const divert = (input: unknown, event?: Event) => {
    const isHumans = event?.isTrusted && !driver.isTrusted;
    if (!isTag(input as Node, "input") || (input as HTMLInputElement).type !== "file" || isHumans) return false;
    event?.preventDefault();
    listener.chooser(input as HTMLInputElement);
    return true;
  };
  patches.listen(view, "click", (event) => divert(event.composedPath()[0], event));
  for (const method of ["click", "showPicker"]) {
    patches.wrap(method === "click" ? view.HTMLElement.prototype : view.HTMLInputElement.prototype, method, (open) => {
      return function () {
        if ((method === "click" && this.isConnected) || !divert(this)) open.call(this);
      };
    });
  }
}
