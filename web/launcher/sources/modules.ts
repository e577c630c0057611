// Reads the app's scripts and their source maps from its dev server. One instance serves one lookup, since files change.

import { AnyMap, originalPositionFor, sourceContentFor, type TraceMap } from "@jridgewell/trace-mapping";
import type { Host } from "../host.ts";
import { bundlerPath, isAbsolute, projectPath, viteBase } from "./paths.ts";

export interface Script {
  code: string;
  map: TraceMap | null;
}

export interface Position {
  file: string;
  line: number;
  column: number;
  /** The whole original file, where the map carries it. */
  text: string | null;
}

/** A whole lookup gets this long; what is known by then is reported. */
const PATIENCE_MS = 10_000;
/** Code that ran on the server or through `eval`, whose maps Next.js serves by name. */
const UNSERVED = /^(?:about|rsc):\/\/React\/[^/]+\/(.*?)(?:\?\d+)?$|^(webpack-internal:.*)$/;
/** Vite's React plugin has a module import itself, and so name its own version. */
const OWN_IMPORT = /__vite_react_currentExports from "([^"]+)"/;
/** A browser lists no more loads than this. */
const RESOURCE_BUFFER = 250;

export class Modules {
  private scripts = new Map<string, Promise<Script | null>>();
  private signal = AbortSignal.timeout(PATIENCE_MS);

  constructor(
    private host: Host,
    private page: Document,
  ) {}

  /** As the dev server has it now. */
  script(url: string): Promise<Script | null> {
    const script = this.scripts.get(url) ?? this.read(url).catch(() => null);
    this.scripts.set(url, script);
    return script;
  }

  /** Whether Vite has a later version of this module. Undefined where that cannot be told. */
  async replaced(url: string): Promise<boolean | undefined> {
    const version = (address: string) => Number(/[?&]t=(\d+)/.exec(address)?.[1] ?? 0);
    const ownImport = OWN_IMPORT.exec((await this.script(url))?.code ?? "")?.[1];
    if (ownImport) return version(ownImport) > version(url);
    const loaded = this.page.defaultView?.performance.getEntriesByType("resource") ?? [];
    if (loaded.some(({ name }) => name.split("?")[0] === url.split("?")[0] && version(name) > version(url)))
      return true;
    return viteBase(this.page) && loaded.length < RESOURCE_BUFFER ? false : undefined;
  }

  /** `column` starts at 1, as in a stack trace. */
  original(script: Script | null, line: number, column: number): Position | null {
    if (!script?.map || line < 1) return null;
    const found = originalPositionFor(script.map, { line, column: Math.max(0, column - 1) });
    if (found.source === null) return null;
    const text = sourceContentFor(script.map, found.source);
    return { file: this.pathOf(found.source), line: found.line, column: found.column + 1, text };
  }

  pathOf(url: string): string {
    return projectPath(url, this.page);
  }

  /** A file that a compiler named. Vite also tells its text and its place in the project. */
  async file(name: string): Promise<{ file: string; text: string | null; script: Script | null }> {
    const path = name.replaceAll("\\", "/");
    const base = viteBase(this.page);
    const url = base + (isAbsolute(path) ? `@fs/${path.replace(/^\//, "")}` : path);
    const script = base && (await this.script(url));
    if (!script) return { file: bundlerPath(path), text: null, script: null };
    const served = /createHotContext\("\/((?!@fs\/)[^"?]+)/.exec(script.code)?.[1];
    const index = script.map?.sources.findIndex((source) => source?.endsWith(path.replace(/^.*\//, ""))) ?? -1;
    const text = script.map?.sourcesContent?.[index] ?? (path.endsWith(".vue") ? await this.raw(url) : null);
    return { file: served ?? path, text, script };
  }

  /** A wholly static template has no map. Only Vue's plugin keeps its hot updates once a file was read this way. */
  private async raw(url: string): Promise<string | null> {
    const literal = /^export default (".*")/.exec((await this.script(`${url}?raw`))?.code ?? "")?.[1];
    return literal ? JSON.parse(literal) : null;
  }

  private async read(url: string): Promise<Script | null> {
    const unserved = UNSERVED.exec(url);
    if (unserved) {
      if (!this.page.querySelector('script[src*="/_next/"]')) return null;
      const filename = encodeURIComponent(unserved[1] ? decodeURI(unserved[1]) : url);
      const map = await this.text(new URL(`/__nextjs_source-map?filename=${filename}`, this.page.baseURI).href);
      return { code: "", map: new AnyMap(map) };
    }
    const code = await this.text(url);
    const link = [...code.matchAll(/^\/\/[#@] sourceMappingURL=(\S+)\s*$/gm)].at(-1)?.[1];
    const inline = !!link?.startsWith("data:");
    if (!link) return { code, map: null };
    const address = inline ? url : new URL(link, url).href;
    const map = inline ? decodeDataUrl(link) : await this.text(address);
    return { code, map: new AnyMap(map, address) };
  }

  /** A stack trace is text that anyone may have written, so only origins that the page runs scripts from are asked. */
  private async text(url: string) {
    const { origin } = new URL(url);
    const known = origin === location.origin || [...this.page.scripts].some(({ src }) => src.startsWith(`${origin}/`));
    if (!known) throw new Error(`${origin} serves no script of this page`);
    const response = await this.host.fetch(url, { cache: "no-store", signal: this.signal });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return response.text();
  }
}

/** Not by `fetch`, which a Content-Security-Policy may deny for `data:`. */
function decodeDataUrl(url: string) {
  const data = url.slice(url.indexOf(",") + 1);
  if (!/^[^,]*;base64,/.test(url)) return decodeURIComponent(data);
  return new TextDecoder().decode(Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)));
}
