// The file and line of a style rule. A line is given only if the text there holds that rule.

import { AnyMap, originalPositionFor, sourceContentFor } from "@jridgewell/trace-mapping";
import { rulesOf } from "../../dom/style-sheets.ts";
import type { Host } from "../../host.ts";
import { decodeDataUrl, type Modules } from "../../sources/modules.ts";
import { lineAt } from "../../sources/origin.ts";
import { isAbsolute, projectPath, viteBase } from "../../sources/paths.ts";
import { type Block, blocksIn, importedFiles, keyOf, stylesIn } from "./blocks.ts";
import type { Copies } from "./foreign-sheets.ts";
import { normalised } from "./properties.ts";
import type { Rule } from "./rules.ts";

interface SheetText {
  url: string;
  text: string;
  blocks: Block[];
}

const PATIENCE_MS = 5000;
const MOST_IMPORTS = 30;
const MARKUP = /\.(vue|svelte|astro|html)$/;
/** A compiler rewrites declarations that have one of these. */
const COMPILED = /\$|@\w|url\(|v-bind\(|composes:|theme\(|animation/;
const IMPORT = /@(?:import|use|forward)\s+(?:url\()?["']((?!\w+:|\/)[^"']+)["']/g;
/** The attributes by which a library marks the `<style>` elements that it fills. */
const MAKERS = { "data-emotion": "Emotion", "data-styled": "styled-components" };

/** Whether a text has a block for these declarations. Those that follow a nested rule have none. */
const opensBlock = (rule: CSSRule) =>
  "selectorText" in rule ||
  (!!rule.parentRule &&
    !("selectorText" in rule.parentRule) &&
    (rule.parentRule as CSSGroupingRule).cssRules[0] === rule);

function keyOfRule(rule: CSSRule | null): string {
  if (!rule) return "";
  const [outer, { selectorText }] = [keyOfRule(rule.parentRule), rule as Partial<CSSStyleRule>];
  return selectorText ? keyOf(selectorText, outer) : outer;
}

function remembered<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Value;
}

function rulesByKey(sheet: CSSStyleSheet): Map<string, CSSStyleRule[]> {
  const found = new Map<string, CSSStyleRule[]>();
  const visit = (rule: CSSRule) => {
    if ((rule as Partial<CSSStyleRule>).style?.length && opensBlock(rule))
      remembered(found, keyOfRule(rule), () => []).push(rule as CSSStyleRule);
    for (const inner of (rule as CSSGroupingRule).cssRules ?? []) visit(inner);
  };
  rulesOf(sheet)?.forEach(visit);
  return found;
}

function parse(url: string, source: string, isMarkup = MARKUP.test(url)): SheetText {
  const text = isMarkup ? stylesIn(source) : source;
  return { url, text, blocks: blocksIn(text, /\.(scss|less)$/.test(url) || /<style[^>]*\blang=/.test(source)) };
}

/** One instance serves one report, since files change. */
export class Places {
  private signal = AbortSignal.timeout(PATIENCE_MS);
  private rules = new Map<CSSStyleSheet, Map<string, CSSStyleRule[]>>();
  private served = new Map<CSSStyleSheet, Promise<SheetText | null>>();
  private originals = new Map<string, Promise<SheetText[]>>();
  private maps = new Map<string, Promise<InstanceType<typeof AnyMap> | null>>();
  private viteNames = new Map<string, Promise<string>>();
  private markup?: Promise<string | null>;

  constructor(
    private host: Host,
    private page: Document,
    private modules: Modules,
    private copies: Copies,
  ) {}

  async of({ holder, written }: Rule): Promise<string> {
    const rule = opensBlock(holder) ? holder : written;
    const sheet = rule.parentStyleSheet;
    const copy = [...this.copies.values()].find((each) => each.sheet === sheet);
    if (!sheet || !(copy ?? sheet.ownerNode ?? sheet.ownerRule)) return "a constructed sheet";
    const href = copy?.url ?? sheet.href;
    const served = await remembered(this.served, sheet, async () =>
      copy ? parse(copy.url, copy.text, false) : this.readServed(sheet),
    );
    const block = served && this.find(rule, [served])?.block;
    const viteUrl = this.viteUrlOf(sheet);
    const mapped = block && (await this.throughMap(served, block, viteUrl));
    if (mapped) return mapped;
    if (viteUrl) return this.inViteProject(rule, viteUrl);
    if (!href) return this.inStyleElement(sheet, served, block);
    // webpack joins many files into one sheet, each under a banner.
    const banners = block
      ? [...served.text.slice(0, block.offset).matchAll(/!\*\*\* css .*!(?:\.\/)?(\S+) \*\*\*!/g)]
      : [];
    const file = projectPath(href, this.page);
    return banners.at(-1)?.[1] ?? (block ? `${file}:${lineAt(served.text, block.offset)}` : file);
  }

  /** Rules with one selector are told apart by their order, and the declarations confirm the choice. */
  private find(rule: CSSStyleRule, texts: SheetText[]): { source: SheetText; block: Block } | undefined {
    const [key, sheet] = [keyOfRule(rule), rule.parentStyleSheet as CSSStyleSheet];
    const twins = remembered(this.rules, sheet, () => rulesByKey(sheet)).get(key) ?? [];
    const written = texts.flatMap((source) =>
      source.blocks.filter((block) => block.key === key).map((block) => ({ source, block })),
    );
    const { cssText } = rule.style;
    const equal = written.filter(({ block }) => normalised(block.declarations) === cssText);
    const equalTwins = twins.filter(({ style }) => style.cssText === cssText);
    if (equal.length === equalTwins.length) return equal[equalTwins.indexOf(rule)];
    const pairs = ({ block }: { block: Block }, index: number) =>
      COMPILED.test(block.declarations) || normalised(block.declarations) === twins[index]?.style.cssText;
    return twins.length === written.length && written.every(pairs) ? written[twins.indexOf(rule)] : undefined;
  }

  private async read(url: string, options: RequestInit = {}): Promise<string | null> {
    try {
      const response = await this.host.fetch(url, { signal: this.signal, ...options });
      return response.ok ? await response.text() : null;
    } catch {
      return null;
    }
  }

  private async readServed({ href, ownerNode }: CSSStyleSheet): Promise<SheetText | null> {
    const text = href
      ? await this.read(href, { headers: { accept: "text/css" }, cache: "no-cache" })
      : ownerNode?.textContent;
    return text ? parse(href ?? this.viteFileUrl(ownerNode) ?? this.page.baseURI, text, false) : null;
  }

  private async readMap(link: string, url: string) {
    if (link.startsWith("data:")) return new AnyMap(decodeDataUrl(link), url);
    const address = new URL(link, url);
    const text = address.origin === new URL(url).origin && (await this.read(address.href, { cache: "no-cache" }));
    return text ? new AnyMap(text, address.href) : null;
  }

  private async throughMap({ url, text }: SheetText, { offset }: Block, viteUrl?: string): Promise<string | undefined> {
    const link = /\/\*# sourceMappingURL=(\S+?)\s*\*\/\s*$/.exec(text)?.[1];
    const map = link && (await remembered(this.maps, url + link, () => this.readMap(link, url).catch(() => null)));
    if (!map) return undefined;
    const column = offset - text.lastIndexOf("\n", offset) - 1;
    const { source, line } = originalPositionFor(map, { line: lineAt(text, offset), column });
    if (source === null) return undefined;
    // Vite's maps name files by their place on disk, which is no address.
    const onDisk = map.sources.filter((each) => each !== null).filter(isAbsolute);
    const path = onDisk.find((each) => each === map.sources[map.resolvedSources.indexOf(source)]);
    const file = viteUrl && path ? await this.fromRoot(path, viteUrl, onDisk) : await this.nameOf(source);
    const original = sourceContentFor(map, source);
    // Without a map of its own, Tailwind's output passes for the file that it was made from.
    if (original?.includes("/*! tailwindcss")) return file;
    const opensRule = !original || file.endsWith(".sass") || /[{,]/.test(original.split("\n")[line - 1] ?? "");
    return opensRule ? `${file}:${line}` : file;
  }

  private viteFileUrl(owner: Node | null): string | undefined {
    const id = (owner as Element | null)?.getAttribute?.("data-vite-dev-id")?.replace(/\?.*/, "");
    const base = viteBase(this.page);
    return id && base ? `${base}@fs/${encodeURI(id.replace(/^\//, ""))}` : undefined;
  }

  private viteUrlOf({ href, ownerNode }: CSSStyleSheet): string | undefined {
    const base = viteBase(this.page);
    return base && href?.startsWith(base) ? href.replace(/\?.*/, "") : this.viteFileUrl(ownerNode);
  }

  /** Vite knows the place in the project only of a file that the page has loaded as a module. */
  private async nameOf(url: string): Promise<string> {
    const path = projectPath(url, this.page);
    const owners = [...this.page.querySelectorAll("style[data-vite-dev-id]")];
    if (!owners.some((owner) => this.viteFileUrl(owner) === url)) return path;
    return remembered(this.viteNames, path, async () => (await this.modules.file(path)).file);
  }

  /**
   * A file as it is on disk, after those that it imports. Vite compiles what it gives to a GET, and a GET with `?raw`
   * turns each later edit of the file into a full reload. Any other method reaches its static files; PROPFIND only reads.
   */
  private async readOriginal(url: string, seen = new Set<string>()): Promise<SheetText[]> {
    if (seen.has(url) || seen.add(url).size > MOST_IMPORTS) return [];
    const text = await this.read(url, { method: "PROPFIND", cache: "no-store" });
    if (!text) return [];
    const own = parse(url, text);
    const imported = [...own.text.matchAll(IMPORT)].map(async ([, name = ""]) => {
      for (const file of importedFiles(name, url)) {
        const found = await this.readOriginal(file, seen);
        if (found.length) return found;
      }
      return [];
    });
    return [...(await Promise.all(imported)).flat(), own];
  }

  /** A path without the project's root, which shows in the path on disk of the sheet at `url`. */
  private async fromRoot(path: string, url: string, onDisk: string[] = []): Promise<string> {
    const entry = await this.nameOf(url);
    const entryPath = [projectPath(url, this.page), ...onDisk].find((each) => each.endsWith(`/${entry}`));
    const root = entryPath?.slice(0, -entry.length) ?? "";
    return path.startsWith(root) ? path.slice(root.length) : path;
  }

  private async inViteProject(rule: CSSStyleRule, url: string): Promise<string> {
    const found = this.find(rule, await remembered(this.originals, url, () => this.readOriginal(url)));
    if (!found) return `compiled from ${await this.nameOf(url)}`;
    const file = await this.fromRoot(projectPath(found.source.url, this.page), url);
    return `${file}:${lineAt(found.source.text, found.block.offset)}`;
  }

  /** The document is read from the browser's cache alone, since asking for it again could have an effect. */
  private async inStyleElement(sheet: CSSStyleSheet, served: SheetText | null, block?: Block | null): Promise<string> {
    const owner = sheet.ownerNode as Element;
    const maker = Object.entries(MAKERS).find(([attribute]) => owner.hasAttribute(attribute))?.[1];
    if (maker) return `made by ${maker}`;
    const root = owner.getRootNode() as Document | ShadowRoot;
    const number = [...root.querySelectorAll("style")].indexOf(owner as HTMLStyleElement) + 1;
    const name = `<style> ${number}${"host" in root ? ` of <${root.host.localName}>` : ""}`;
    if (!served || !block) return name;
    this.markup ??= this.read(this.page.URL, { cache: "only-if-cached", mode: "same-origin" });
    const markup = await this.markup;
    const [before = "", ...after] = markup?.replaceAll("\r\n", "\n").split(served.text) ?? [];
    const line = lineAt(served.text, block.offset);
    if (after.length !== 1 || !/<style[^>]*>$/i.test(before.slice(-500))) return `${name}, its line ${line}`;
    return `<style> in ${this.page.location.pathname}:${lineAt(before, before.length) + line - 1} as served`;
  }
}
