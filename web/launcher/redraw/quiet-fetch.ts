// The build puts this `fetch` in place of the global one, so that the images and fonts that snapdom loads are not
// recorded as the app's requests.

import type { Host } from "../host.ts";

let launcher: Host | undefined;

export function fetchAs(host: Host): void {
  launcher = host;
}

export const fetch: typeof globalThis.fetch = (...request) => (launcher ?? window).fetch(...request);
