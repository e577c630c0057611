// Messages between `page.ts`, in the site's own world, and `relay.ts`, in the extension's. The site's scripts can read
// and forge all of them, so the relay grants nothing on their word.

export type ToRelay =
  | { type: "start" }
  | { type: "open"; socket: number; url: string }
  | { type: "send"; socket: number; data: string }
  | { type: "close"; socket: number }
  /** Dispatched on the frame that is to load `url`. */
  | { type: "frame"; url: string }
  | { type: "capture"; id: number };

export type ToPage =
  | { type: "bridge"; url: string }
  | { type: "open"; socket: number }
  | { type: "message"; socket: number; data: string }
  | { type: "close"; socket: number; code: number }
  | ({ type: "captured"; id: number } & Captured)
  | { type: "off" };

export type Captured = { dataUrl: string } | { error: string };

function channel<Message>(name: string) {
  return {
    // Only strings cross between worlds unchanged in every browser.
    send(message: Message, target: EventTarget = window) {
      target.dispatchEvent(new CustomEvent(name, { detail: JSON.stringify(message), composed: true }));
    },
    listen(handle: (message: Message, target: EventTarget | undefined) => void) {
      addEventListener(
        name,
        (event) => handle(JSON.parse((event as CustomEvent).detail), event.composedPath()[0]),
        true,
      );
    },
  };
}

export const toRelay = channel<ToRelay>("aiti-to-relay");
export const toPage = channel<ToPage>("aiti-to-page");
