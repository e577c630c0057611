import { describe, isError } from "../core/describe.ts";
import { isSecret, MASK } from "../dom/secrets.ts";
import { copyCall } from "../dom/way-out.ts";
import type { Host } from "../host.ts";
import { type Args, type Commands, cut, excerpt, flag, number, record, text, webUrl, within } from "./command.ts";
import { acceptingDialogs } from "./dialogs.ts";
import { find } from "./find.ts";
import { Forbidden, runScript } from "./script.ts";
import { serialise } from "./serialise.ts";

const TEXT_CHARS = 2000;

function contextOf(args: Args<"contextId">, { browser }: Host): typeof window {
  // The bridge has brought the call to this frame.
  if (browser?.frame && args.contextId === browser.frame) return window;
  const index = number(args, "contextId", 0);
  if (!index) return window;
  const frames = document.querySelectorAll("iframe");
  const frame = frames[index - 1];
  if (!frame) throw new Error(`There is no frame ${index}; the page has ${frames.length}. See Page.getFrameTree.`);
  if (!frame.contentDocument) {
    if (browser)
      throw new Error(`Frame ${index} is of another origin. Give contextId the start of its refs, such as "f1".`);
    const call = copyCall();
    const advice = call ? `reach it in a copy of this tab, which ${call} opens` : "may reach it";
    throw new Error(
      `Frame ${index} is of another origin, so no script runs there. page_snapshot and page_act ${advice}.`,
    );
  }
  return frame.contentWindow as typeof window;
}

function scriptFailure(thrown: unknown): Error {
  if (thrown instanceof Forbidden) return thrown;
  const frames = isError(thrown) ? String(thrown.stack).split("\n") : [];
  const appFrames = frames.filter((line) => /:\d+:\d+\)?$/.test(line) && !line.includes("/aiti-")).slice(0, 5);
  return new Error([`The script threw ${excerpt(describe(thrown), TEXT_CHARS)}`, ...appFrames].join("\n"));
}

const evaluate: Commands<"Runtime">["Runtime.evaluate"] = async (args, call, host) => {
  if (host.kept.evalDisabled) throw new Error("Evaluation is off in this tab. Runtime.setEvalEnabled turns it on.");
  const [code, view, limit] = [text(args, "expression"), contextOf(args, host), number(args, "maxChars", TEXT_CHARS)];

  async function run() {
    const { value, wrapped } = await runScript(view, code, host);
    const result = (value: unknown) => ({ type: typeof value, value: serialise(value, host, limit) });
    if (wrapped || flag(args, "awaitPromise")) return { ...result(await value), awaited: true };
    if (Object.prototype.toString.call(value) !== "[object Promise]") return result(value);
    return { type: "promise", isPromise: true, value: "[Promise; pass awaitPromise to get its value]" };
  }

  try {
    const { result, dialogs } = await acceptingDialogs(call, host, run);
    return dialogs.length ? { ...result, dialogs } : result;
  } catch (thrown) {
    throw scriptFailure(thrown);
  }
};

/** Reads no more of a body than will be shown, so a download or an endless stream does no harm. */
async function bodyStart(response: Response, limit: number): Promise<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let body = "";
  while (reader) {
    const { done, value } = await reader.read();
    if (done) break;
    body += value;
    if (body.length <= limit) continue;
    void reader.cancel();
    return cut(body, limit, "… [cut]");
  }
  return body;
}

export const runtime: Commands<"Runtime"> = {
  "Runtime.evaluate": evaluate,

  "Runtime.setEvalEnabled"(args, _call, host) {
    if (args.enabled === undefined) throw new Error('The argument "enabled" is missing. Pass true or false.');
    host.kept.evalDisabled = !flag(args, "enabled");
    return { evalEnabled: !host.kept.evalDisabled };
  },

  async "Runtime.fetch"(args, { signal }, host) {
    const url = webUrl(args).href;
    const init = args.init == null ? {} : record(args, "init");
    const headers = new Headers(init.headers as HeadersInit);
    const isJson = typeof init.body === "object" && !!init.body;
    if (isJson && !headers.has("content-type")) headers.set("content-type", "application/json");
    const body = isJson ? JSON.stringify(init.body) : (init.body as string);
    const response = await fetch(url, { ...init, headers, body, signal }).catch((error) => {
      throw new Error(`No response from ${url}: ${describe(error)}. Check the server, CORS and connect-src.`);
    });
    const { status, ok } = response;
    const start = await bodyStart(response, number(args, "maxChars", TEXT_CHARS));
    return { status, ok, url: host.mask.url(response.url), text: start };
  },

  "Runtime.getProperties"(args, _call, host) {
    const element = find(args, host);
    const secret = isSecret(element) && (element as HTMLInputElement).value;
    const show = (key: string) => {
      // Frameworks keep a field's value among these.
      if (secret) return MASK;
      return within(args, 200, host.mask.text(describe(Reflect.get(element, key))));
    };
    return Object.fromEntries(
      Object.keys(element)
        .slice(0, 30)
        .map((key) => [key, show(key)]),
    );
  },
};
