// Where a picked element was written: at the pick, and again when the pick is used.

import type { Picked, Source } from "../../protocol/index.ts";
import type { Host } from "../host.ts";
import type { Origin } from "../sources/origin.ts";
import { type Anchor, anchorAt, lineOf } from "./line-anchor.ts";

const REMEMBERED_PICKS = 50;

/** What finds a pick's lines again once its element is gone, as after a reload or when its menu has closed. */
interface Trace {
  ref: string;
  at: number;
  /** The scripts whose source maps hold its files. */
  urls: string[];
  /** By `file:line`. */
  anchors: Record<string, Anchor | undefined>;
}

const loadSources = (host: Host) => host.load<typeof import("../sources/index.ts")>("sources");
const tracesOf = (host: Host) => (host.kept.pickTraces ?? []) as Trace[];
const keyOf = ({ file, line }: Source) => `${file}:${line}`;
/** The bridge names a file from the project's root, and the page from Vite's, as in Nuxt, or from a container's. */
const isSamePath = (one: string, other: string) => `/${one}`.endsWith(`/${other}`) || `/${other}`.endsWith(`/${one}`);

export async function originOf(host: Host, element: Element): Promise<Origin | null> {
  const sources = await loadSources(host);
  const modules = new sources.Modules(host, element.ownerDocument);
  const origin = await sources.locate(host, element, modules);
  const trace: Trace = { ref: host.refOf(element), at: Date.now(), urls: modules.urls, anchors: {} };
  for (const place of [origin, origin?.usedAt]) {
    if (!place?.file || !place.line || origin?.markup) continue;
    const text = await modules.sourceText(place.file, trace.urls);
    if (text) trace.anchors[keyOf(place)] = anchorAt(text, place.line);
  }
  host.kept.pickTraces = [...tracesOf(host), trace].slice(-REMEMBERED_PICKS);
  return origin;
}

/** `element` is the picked one, if it is still in the page. */
export async function currentLines(host: Host, picked: Picked, element: Element | null) {
  const sources = await loadSources(host);
  const modules = new sources.Modules(host, element?.ownerDocument ?? document);
  const located = element && (await sources.locate(host, element, modules));
  const trace = tracesOf(host).findLast(({ ref }) => ref === picked.ref);

  async function currentLine(place: Source, now: Source | null | undefined): Promise<number | undefined> {
    if (!place.file || !place.line) return undefined;
    if (now?.line && now.file && isSamePath(now.file, place.file)) return now.line;
    if (!trace) return undefined;
    const key = [keyOf(place), ...Object.keys(trace.anchors)].find(
      (each) => each in trace.anchors && isSamePath(each, keyOf(place)),
    );
    const anchor = key && trace.anchors[key];
    if (!anchor) {
      // The server does not give the file's text, so the line holds only while the page runs the same code.
      return trace.at > performance.timeOrigin && !modules.updatedSince(trace.at) ? place.line : undefined;
    }
    const text = await modules.sourceText(key.replace(/:\d+$/, ""), trace.urls);
    return text ? lineOf(anchor, text) : undefined;
  }

  const { framework, component, file, usedAt } = picked;
  const line = await currentLine(picked, located);
  const lineKind = located?.line && located.line === line ? located.lineKind : picked.lineKind;
  return {
    framework,
    component,
    file,
    line,
    lineKind: line ? lineKind : undefined,
    usedAt: usedAt && { ...usedAt, line: await currentLine(usedAt, located?.usedAt) },
  };
}
