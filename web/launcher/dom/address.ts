import { documentLoad } from "../core/document-load.ts";

/** The event of the window by which aiti's browser tells that it has dropped a navigation. */
export const STAYED = "aiti:stayed";

/** The browser's own error page, which aiti's browser can show, stands for the address that failed. */
export const standsFor = (url: string) => (url.startsWith("chrome-error:") ? (documentLoad()?.name ?? url) : url);

export const withoutHash = (url: string) => url.split("#")[0];

/** Whether going to this address only changes the hash, and so keeps the document. */
export const keepsDocument = (url: string) => url.includes("#") && withoutHash(url) === withoutHash(location.href);

/** Nothing for what is no http or https address. */
export function parseWebUrl(address: string, base: string): URL | undefined {
  const url = URL.canParse(address, standsFor(base)) ? new URL(address, standsFor(base)) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}
