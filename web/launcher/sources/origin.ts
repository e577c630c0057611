import type { Source } from "../../protocol/index.ts";
import type { Modules } from "./modules.ts";

/** Where an element was written, and where the component that holds it is used. */
export type Origin = Source & { usedAt?: Source | null };

export interface Framework {
  rendered(element: Element): boolean;
  locate(element: Element, modules: Modules): Promise<Origin>;
}

export const isLibrary = (file: string) => /node_modules/.test(file);

export const lineAt = (text: string, offset: number) => text.slice(0, offset).split("\n").length;

export const stem = (file: string) => file.replace(/^.*[\\/]|\.\w+$/g, "");

/** The lines on which a tag is opened, in markup or by `createElement`. Without a name: any component. */
export function linesOpening(text: string, tag: string | null): number[] {
  const name = tag ? tag.replace(/\W/g, "\\$&") : "(?:[A-Z]|\\w+\\.)[\\w.]*";
  const opening = new RegExp(`<${name}(?![\\w.:-])|\\b(?:createElement|h)\\(\\s*["']?${name}["']?\\s*[,)]`, "g");
  return linesMatching(text, opening);
}

export const linesMatching = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map((at) => lineAt(text, at.index));

export function linesDeclaring(text: string, name = ""): number[] {
  if (!/^\w+$/.test(name)) return [];
  return linesMatching(text, new RegExp(`\\b(?:function|class|const|let|var) +${name}\\b`, "g"));
}
