import { keepsDocument, parseWebUrl } from "../../dom/address.ts";
import { quote } from "../../dom/text.ts";
import { navigationOf } from "../../dom/tree.ts";
import type { Check, Run } from "../run.ts";
import { settle } from "../watch/settle.ts";

const MOVES = ["back", "forward", "reload"];
/** A dev server may build the page first. */
const COMPILE_MS = 30_000;

export function navigationTarget(value: string): string {
  if (MOVES.includes(value)) return value;
  const url = parseWebUrl(value, location.href);
  if (url) return url.href;
  throw new Error(`Cannot navigate to ${quote(value)}. Give an http(s) URL, a path, back, forward or reload.`);
}

export async function navigate(value: string, { watch }: Run): Promise<Check> {
  const destination = navigationTarget(value);
  const navigation = navigationOf(window);
  if (destination === "back" || destination === "forward") {
    const place = () => [location.href, JSON.stringify(history.state), navigation?.currentEntry];
    const start = place();
    history[destination]();
    await settle(watch);
    if (place().every((part, index) => part === start[index])) {
      throw new Error(`The tab did not go ${destination}: its history has no such entry.`);
    }
    return;
  }
  const withinPage = keepsDocument(destination);
  watch.navigationLimit = COMPILE_MS;
  if (!withinPage) watch.leave();
  if (destination === "reload") location.reload();
  else location.assign(destination);
  // A router may take the navigation over, and keep the document.
  if (withinPage || navigation?.transition) return void watch.leave(false);
  return () => {
    // aiti's browser tells the cause in a notice.
    const guess = watch.driver.isTrusted ? "" : " The app may have asked the human before leaving.";
    if (!watch.leaving) throw new Error(`The tab stayed on this page.${guess}`);
  };
}
