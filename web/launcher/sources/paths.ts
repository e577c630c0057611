// Turns the addresses that dev servers give to files into paths: relative to the project where that is known.

export const isAbsolute = (path: string) => /^(\/|[a-z]:\/)/i.test(path);

/** The URL of Vite's root, with its trailing slash. */
export function viteBase(page: Document): string | null {
  // SvelteKit and React Router import Vite's client from a script, with no tag of its own.
  const loaded = page.defaultView?.performance.getEntriesByType("resource") ?? [];
  const addresses = [...[...page.scripts].map(({ src }) => src), ...loaded.map(({ name }) => name)];
  return addresses.find((address) => address.endsWith("/@vite/client"))?.replace("@vite/client", "") ?? null;
}

/** `webpack://app/./src/a.js`, `webpack-internal:///(rsc)/./src/a.js` and `turbopack:///[project]/src/a.js`. */
export function bundlerPath(name: string): string {
  return name
    .replace(/^(webpack(-internal)?|turbopack):\/\/[^/]*\//, "")
    .replace(/^(\([\w-]+\)\/|\[project\]\/)?(\.\/)?/, "");
}

function decoded(path: string) {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

export function projectPath(url: string, page: Document): string {
  const address = decoded(url.replace(/[?#].*/, ""));
  const onDisk = /^(?:file:\/\/|https?:.*?\/@fs)(\/.*)/.exec(address)?.[1];
  if (onDisk) return onDisk.replace(/^\/(?=[a-z]:)/i, "");
  const root = [viteBase(page), `${location.origin}/`].find((base) => base && address.startsWith(base));
  return root ? address.slice(root.length) : bundlerPath(address);
}

/** The addresses under which Next.js with webpack runs the file of this absolute path. The closest match is first. */
export function webpackModules(path: string, page: Document): string[] {
  const chunks: [unknown, object][] = Reflect.get(page.defaultView ?? window, "webpackChunk_N_E") ?? [];
  const ids = chunks.flatMap(([, modules]) => Object.keys(modules));
  const matching = ids.filter((id) => path.replaceAll("\\", "/").endsWith(`/${bundlerPath(id)}`));
  return matching.sort((one, other) => other.length - one.length).map((id) => `webpack-internal:///${id}`);
}
