export interface Settings {
  /** The origins that the human enabled. */
  sites: string[];
  /** The bridge's origin. */
  bridge: string;
}

export function readSettings(): Promise<Settings> {
  return chrome.storage.local.get({ sites: [], bridge: "http://127.0.0.1:8777" });
}

export function saveSettings(change: Partial<Settings>): Promise<void> {
  return chrome.storage.local.set(change);
}

/** The origin of an http(s) address. */
export function webOrigin(address: string | undefined): string | undefined {
  if (!address || !URL.canParse(address)) return undefined;
  const { protocol, origin } = new URL(address);
  return /^https?:$/.test(protocol) ? origin : undefined;
}

/** Matches this origin alone: a pattern without a port would match every port. */
export function patternOf(origin: string): string {
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === "https:" ? 443 : 80)}/*`;
}
