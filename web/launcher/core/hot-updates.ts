// The addresses by which dev servers replace a module in a running page.

/** How Vite, and webpack and its kin, fetch a changed module. */
export const HOT_UPDATE = /\.(?:[jt]sx?|m[jt]s|vue|svelte|astro|mdx)\?(?:.*&)?t=\d{13}|\.hot-update\.m?js/;

/** Vite's time of the update that a module's address belongs to, or 0. */
export const versionOf = (url: string) => Number(/[?&]t=(\d+)/.exec(url)?.[1] ?? 0);

export const withoutQuery = (url: string) => url.replace(/\?.*/, "");

/** The last version that Vite has sent of each module in this tab, by its address. `kept` is the host's. */
export function hotVersions(kept: Record<string, unknown>): Record<string, number> {
  kept.hotVersions ??= {};
  return kept.hotVersions as Record<string, number>;
}
