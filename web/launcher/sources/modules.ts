// Reads the app's scripts and their source maps from its dev server. One instance serves one lookup, since files change.

import { AnyMap, originalPositionFor, sourceContentFor, type TraceMap } from "@jridgewell/trace-mapping";
import { hotVersions, versionOf, withoutQuery } from "../core/hot-updates.ts";
import type { Host } from "../host.ts";
import { isLibrary } from "./origin.ts";
import { bundlerPath, isAbsolute, projectPath, viteBase, webpackModules } from "./paths.ts";
import type { Frame } from "./stack.ts";
import { fromChunk, fromHotUpdate, hotModuleOf, isChunk } from "./turbopack.ts";

export interface Script {
  code: string;
  map: TraceMap | null;
  /** When the server last wrote it, if it says so. */
  modified?: number;
}

/** What a frame of a stack stands for. It has no line if the code was edited since. */
export interface Position {
  file: string;
  line?: number;
  column?: number;
  /** The whole original file, where the map carries it. */
  text?: string | null;
  /** It is known that it was not. */
  unedited?: boolean;
}

export interface SourceFile {
  file: string;
  text: string | null;
}

export interface Hints {
  /** The file that the frame probably lies in, as the compiler names it. */
  name?: string;
  /** When the stack was taken. */
  at?: number;
}

/** A whole lookup gets this long; what is known by then is reported. */
const PATIENCE_MS = 10_000;
/** Code that ran on the server or through `eval`, whose maps Next.js serves by name. */
const UNSERVED = /^(?:about|rsc):\/\/React\/[^/]+\/(.*?)(?:\?\d+)?$|^(webpack-internal:.*)$/;
/** Vite's React plugin has a module import itself, and so name its own version. */
const OWN_IMPORT = /__vite_react_currentExports from "([^"]+)"/;
/** A browser lists no more loads than this. */
const RESOURCE_BUFFER = 250;

/** Kept across lookups, since Next.js may forbid the browser to cache a chunk. */
const loadedChunks = new WeakMap<Document, Map<string, string>>();

export class Modules {
  private scripts = new Map<string, Promise<Script | null>>();
  private codes = new Map<string, Promise<string>>();
  private signal = AbortSignal.timeout(PATIENCE_MS);

  constructor(
    private host: Host,
    private page: Document,
  ) {}

  async position(frame: Frame, hints: Hints): Promise<Position | null> {
    const { url, line, column } = frame;
    const script = await this.script(url);
    if (script && isChunk(script.code)) return this.positionInChunk(frame, script, hints);
    const found = this.original(script, line, column);
    const file = found?.file ?? (/\.[jt]sx(\?|$)|^webpack/.test(url) ? this.pathOf(url) : null);
    if (!file) return null;
    const text = found?.text ?? (script?.map?.sources.length === 1 ? script.map.sourcesContent?.[0] : null);
    const replaced = url.startsWith("webpack") ? this.updatedSince(hints.at) : await this.replaced(url);
    // After an edit the map is of other code than the one that ran.
    return replaced ? { file, text } : { ...found, file, text, unedited: replaced === false };
  }

  private async positionInChunk(frame: Frame, chunk: Script, hints: Hints): Promise<Position | null> {
    const hot = hotModuleOf(frame.url);
    const loaded = hot ? null : await this.asLoaded(frame.url).catch(() => null);
    const moved = hot ? fromHotUpdate(frame, hot, chunk.code) : loaded ? fromChunk(frame, loaded, chunk.code) : {};
    // A module's hot updates share one address, as do a chunk's versions across reloads. Only the time tells them apart.
    const { at = Number.POSITIVE_INFINITY } = hints;
    const outdated = (hot || at < performance.timeOrigin) && (chunk.modified ?? 0) > at;
    if (moved.line && !outdated) return this.original(chunk, moved.line, frame.column);
    const name = moved.name ?? hints.name;
    const files = chunk.map?.resolvedSources.map((source) => this.pathOf(source)) ?? [];
    const index = name ? files.findIndex((file) => `/${file}`.endsWith(`/${bundlerPath(name)}`)) : -1;
    const file = files[index];
    return file ? { file, text: chunk.map?.sourcesContent?.[index] } : null;
  }

  /** A chunk as the page loaded it. A copy of another size is a later version. */
  private async asLoaded(url: string): Promise<string | undefined> {
    const chunks = loadedChunks.get(this.page) ?? new Map<string, string>();
    loadedChunks.set(this.page, chunks);
    if (chunks.has(url)) return chunks.get(url);
    const copy = await (await this.ask(url, "force-cache")).blob();
    const loads = (this.page.defaultView?.performance.getEntriesByName(url) ?? []) as PerformanceResourceTiming[];
    const size = loads.find(({ initiatorType }) => initiatorType !== "fetch")?.decodedBodySize;
    if (!size || size === copy.size) chunks.set(url, await copy.text());
    return chunks.get(url);
  }

  /** As the dev server has it now. */
  script(url: string): Promise<Script | null> {
    const script = this.scripts.get(url) ?? this.read(url).catch(() => null);
    this.scripts.set(url, script);
    return script;
  }

  /** The scripts that this lookup has read. */
  get urls(): string[] {
    return [...this.scripts.keys()];
  }

  /** A source file as the dev server has it now, from the map of one of these scripts or from Vite. */
  async sourceText(file: string, urls: string[]): Promise<string | null> {
    for (const script of await Promise.all(urls.map((url) => this.script(latestVersionOf(url))))) {
      const index = script?.map?.resolvedSources.findIndex((source) => this.pathOf(source) === file) ?? -1;
      const text = script?.map?.sourcesContent?.[index];
      if (text) return text;
    }
    return (await this.file(file)).text;
  }

  /** The files in the maps of these scripts. */
  async sourceFiles(urls: string[]): Promise<SourceFile[]> {
    const scripts = await Promise.all(urls.map((url) => this.script(url)));
    const texts = new Map<string, string | null>();
    for (const map of scripts.flatMap((script) => script?.map ?? [])) {
      for (const [index, source] of map.resolvedSources.entries()) {
        texts.set(this.pathOf(source), map.sourcesContent?.[index] ?? null);
      }
    }
    return [...texts].map(([file, text]) => ({ file, text }));
  }

  /** A file that a compiler named, from Vite or from the bundle of Next.js that holds it. */
  async sourceFile(name: string): Promise<SourceFile> {
    const served = await this.file(name);
    if (served.text) return served;
    const [wanted, urls] = [
      `/${served.file}`,
      [...webpackModules(name, this.page), ...(await this.chunksNaming(name))],
    ];
    const isIt = ({ file }: SourceFile) => `/${file}`.endsWith(wanted) || wanted.endsWith(`/${file}`);
    return (await this.sourceFiles(urls)).find(isIt) ?? served;
  }

  private async chunksNaming(name: string): Promise<string[]> {
    if (!name.startsWith("[project]")) return [];
    const urls = [...this.page.scripts]
      .map(({ src }) => src)
      .filter((url) => url.includes("/_next/") && !isLibrary(url));
    return this.holding(urls, name);
  }

  /** The only module that Vite has served to this page with such code in it. */
  async fileHolding(code: string): Promise<string | undefined> {
    const loaded = this.page.defaultView?.performance.getEntriesByType("resource").map(({ name }) => name) ?? [];
    const urls = [...loaded, ...Object.keys(hotVersions(this.host.kept))].map(withoutQuery);
    const own = viteBase(this.page) ? urls.filter((url) => /\.[jt]sx$/.test(url) && !isLibrary(url)) : [];
    const [url, another] = await this.holding(own, code);
    return url && !another ? this.pathOf(url) : undefined;
  }

  /** Reads no maps, which are large. */
  private async holding(urls: string[], text: string): Promise<string[]> {
    const found = [...new Set(urls)].map(async (url) => {
      const code = this.codes.get(url) ?? this.ask(url).then((response) => response.text());
      this.codes.set(url, code);
      return (await code.catch(() => "")).includes(text) ? [url] : [];
    });
    return (await Promise.all(found)).flat();
  }

  /** webpack runs every version of a module under one address. Undefined where no later update or reload is known. */
  updatedSince(at = Number.POSITIVE_INFINITY): true | undefined {
    const { performance } = this.page.defaultView ?? window;
    const update = performance.getEntriesByType("resource").findLast(({ name }) => name.endsWith(".hot-update.js"));
    return performance.timeOrigin + (update?.startTime ?? 0) > at ? true : undefined;
  }

  /** Whether Vite has a later version of this module. Undefined where that cannot be told. */
  private async replaced(url: string): Promise<boolean | undefined> {
    const loaded = this.page.defaultView?.performance.getEntriesByType("resource") ?? [];
    // The browser's list fills up, and the launcher's own covers only the top document.
    const versions = [
      ...loaded.map(({ name }) => [withoutQuery(name), versionOf(name)] as const),
      ...Object.entries(hotVersions(this.host.kept)),
    ];
    if (versions.some(([address, version]) => address === withoutQuery(url) && version > versionOf(url))) return true;
    const ownImport = OWN_IMPORT.exec((await this.script(url))?.code ?? "")?.[1];
    if (ownImport) {
      // An update also stamps the modules that import the edited one. The page has run that update without this module.
      const served = versionOf(ownImport);
      return served > versionOf(url) && !versions.some(([, version]) => version === served);
    }
    return viteBase(this.page) && loaded.length < RESOURCE_BUFFER ? false : undefined;
  }

  /** `column` starts at 1, as in a stack trace. */
  private original(script: Script | null, line: number, column: number): Position | null {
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
    const text = (path.endsWith(".vue") ? await this.raw(url) : null) ?? script.map?.sourcesContent?.[index] ?? null;
    return { file: served ?? path, text, script };
  }

  /**
   * The file as it is on disk. A wholly static template has no map, and a map's text has the lines that an earlier
   * plugin added. Only Vue's plugin keeps its hot updates once a file was read this way.
   */
  private async raw(url: string): Promise<string | null> {
    const literal = /^export default (".*")/.exec((await this.script(`${url}?raw`))?.code ?? "")?.[1];
    return literal ? JSON.parse(literal) : null;
  }

  private async read(url: string): Promise<Script | null> {
    const unserved = UNSERVED.exec(url);
    if (unserved) {
      if (!this.page.querySelector('script[src*="/_next/"]')) return null;
      // React encodes each name. A chunk's stays so, as only its file URL gets the map of the version that ran.
      const name = unserved[1] && !/^file:[^?]*$/.test(unserved[1]) ? decodeURI(unserved[1]) : (unserved[1] ?? url);
      const filename = encodeURIComponent(name);
      const map = await this.ask(new URL(`/__nextjs_source-map?filename=${filename}`, this.page.baseURI).href);
      return { code: "", map: new AnyMap(await map.text()) };
    }
    const response = await this.ask(url);
    const code = await response.text();
    const link = [...code.matchAll(/^\/\/[#@] sourceMappingURL=(\S+)\s*$/gm)].at(-1)?.[1];
    const inline = !!link?.startsWith("data:");
    if (!link) return { code, map: null };
    const address = inline ? url : new URL(link, url).href;
    const map = inline ? decodeDataUrl(link) : await (await this.ask(address)).text();
    return { code, map: new AnyMap(map, address), modified: Date.parse(response.headers.get("last-modified") ?? "") };
  }

  /** A stack trace is text that anyone may have written, so only origins that the page runs scripts from are asked. */
  private async ask(url: string, cache: RequestCache = "no-store") {
    const { origin } = new URL(url);
    const known = origin === location.origin || [...this.page.scripts].some(({ src }) => src.startsWith(`${origin}/`));
    if (!known) throw new Error(`${origin} serves no script of this page`);
    const response = await this.host.fetch(url, { cache, signal: this.signal });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return response;
  }
}

/** Next.js keeps the map of each server chunk that ran, by its address. For any other query it asks Turbopack. */
const latestVersionOf = (url: string) =>
  url.replace(/^(?<chunk>\w+:\/\/React\/[^/]+\/file:[^?]*).*/, "$<chunk>?latest");

/** Not by `fetch`, which a Content-Security-Policy may deny for `data:`. */
export function decodeDataUrl(url: string) {
  const data = url.slice(url.indexOf(",") + 1);
  if (!/^[^,]*;base64,/.test(url)) return decodeURIComponent(data);
  return new TextDecoder().decode(Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)));
}
