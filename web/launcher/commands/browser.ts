import { type Args, type Commands, flag, optionalText, text, webUrl, within } from "./command.ts";
import { find } from "./find.ts";
import { orOnClick, withGesture } from "./gesture.ts";

const TEXT_BYTES = 256 * 2 ** 10;
const IMAGE_BYTES = 3 * 2 ** 20;

const wantsClick = (message: string) => new DOMException(message, "NotAllowedError");

function requireFeature(feature: unknown, name: string) {
  if (feature) return;
  const cause = isSecureContext ? "This browser has no" : "Only https and localhost pages have the";
  throw new Error(`${cause} ${name}. Use user_input or user_notify to exchange text with the human.`);
}

/** A page that is not a secure context has only the old way. */
function copyByCommand(words: string) {
  const supply = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", words);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("copy", supply, true);
  const copied = document.execCommand("copy");
  removeEventListener("copy", supply, true);
  if (!copied) throw wantsClick("The browser did not let the page copy.");
}

function downloadUrl(args: Args<"text" | "dataUrl">): string {
  const dataUrl = optionalText(args, "dataUrl");
  if (dataUrl === undefined)
    return URL.createObjectURL(new Blob([text(args, "text")], { type: "application/octet-stream" }));
  if (!dataUrl.startsWith("data:")) throw new Error('The argument "dataUrl" must begin with "data:".');
  return dataUrl;
}

function chooseFiles(args: Args<"accept" | "multiple">): Promise<File[]> {
  const input = document.createElement("input");
  Object.assign(input, { type: "file", accept: optionalText(args, "accept") ?? "", multiple: flag(args, "multiple") });
  return new Promise((resolve, reject) => {
    input.onchange = () => resolve([...(input.files ?? [])]);
    input.oncancel = () => reject(new Error("The human closed the file chooser without choosing."));
    input.click();
  });
}

async function contentOf(file: File): Promise<object> {
  if (file.type.startsWith("image/") && file.size <= IMAGE_BYTES) {
    const reader = new FileReader();
    await new Promise((resolve) => {
      reader.onloadend = resolve;
      reader.readAsDataURL(file);
    });
    if (reader.error) throw reader.error;
    return { dataUrl: reader.result };
  }
  const words = file.size <= TEXT_BYTES ? await file.text() : "\0";
  if (!words.includes("\0")) return { text: words };
  return { note: "Only text up to 256 KiB and images up to 3 MiB are read. Ask the human for the file's path." };
}

export const browser: Commands<"Browser"> = {
  "Browser.copy"(args, call, host) {
    const words = text(args, "text");
    return orOnClick(["copy"], call, host, async () => {
      await (navigator.clipboard ? navigator.clipboard.writeText(words) : copyByCommand(words));
      return { copied: true };
    });
  },

  async "Browser.paste"(args, call, host) {
    if (host.browser) return { text: within(args, 100_000, (await host.browser.clipboard.read())["text/plain"] ?? "") };
    requireFeature(navigator.clipboard?.readText, "clipboard API");
    return withGesture(["paste"], call, host, async () => ({
      text: within(args, 100_000, await navigator.clipboard.readText()),
    }));
  },

  async "Browser.download"(args, call, host) {
    const name = optionalText(args, "name") || "download.txt";
    const link = Object.assign(document.createElement("a"), { href: downloadUrl(args), download: name });
    try {
      await withGesture(["download", name.slice(0, 60)], call, host, () => link.click());
    } finally {
      void host.sleep(10_000).then(() => URL.revokeObjectURL(link.href));
    }
    return { downloaded: name };
  },

  "Browser.openWindow"(args, call, host) {
    const url = webUrl(args);
    return orOnClick(["open", url.host], call, host, () => {
      // Opened empty, so that the new tab has lost its opener before the other site runs in it.
      const opened = open("", "_blank");
      if (!opened) throw wantsClick("The browser blocked the window. Ask the human to allow pop-ups for this site.");
      opened.opener = null;
      opened.location.replace(url);
      return { opened: true };
    });
  },

  "Browser.share"(args, call, host) {
    requireFeature(navigator.share, "Web Share API");
    const [title, words, url] = (["title", "text", "url"] as const).map((name) => optionalText(args, name));
    return withGesture(["share"], call, host, async () => {
      await navigator.share({ title, text: words, url });
      return { shared: true };
    });
  },

  async "Browser.pickFile"(args, call, host) {
    const chosen = await withGesture(["pickFile"], call, host, () => chooseFiles(args));
    const files = chosen.map(({ name, size, type }) => ({ name, size, type }));
    return { files, name: chosen[0]?.name, ...(chosen[0] && (await contentOf(chosen[0]))) };
  },

  "Browser.fullscreen": (_args, call, host) =>
    withGesture(["fullscreen"], call, host, async () => {
      await document.documentElement.requestFullscreen();
      return { fullscreen: !!document.fullscreenElement };
    }),

  "Browser.play"(args, call, host) {
    const media = find(args, host) as HTMLMediaElement;
    if (!media.play) throw new Error(`The element is a <${media.localName}>. Pass a <video> or an <audio>.`);
    return withGesture(["play"], call, host, async () => {
      await media.play();
      return { playing: !media.paused };
    });
  },
};
