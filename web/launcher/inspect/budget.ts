// A report's room, counted in tokens.

import { clip, count } from "../dom/text.ts";
import { tokensIn } from "../engine/outline/line.ts";

export { tokensIn };

/** The first line is cut no shorter than this. */
const SHORTEST_LINE = 20;

export const sizeOf = (lines: string[]) => lines.reduce((sum, line) => sum + tokensIn(line) + 1, 0);

function cutTo(text: string, room: number): string {
  let kept = text;
  for (let size = tokensIn(kept); size > room; size = tokensIn(kept)) {
    kept = kept.slice(0, Math.floor((kept.length * room) / (size + 1)));
  }
  return clip(text, kept.length);
}

/** The lines that fit, in their order, and a last one that counts the others. */
export function fit(lines: string[], room: number, advice: string): string[] {
  if (sizeOf(lines) <= room) return lines;
  const ending = (number: number) => `  … ${number ? `${count(number, "line")} left out` : "cut"}. ${advice}`;
  let left = room - sizeOf([ending(lines.length)]);
  const kept: string[] = [];
  for (const line of lines) {
    // A line that does not fit is shown in part, unless too little of it would be left.
    if (kept.length && left < Math.min(sizeOf([line]), SHORTEST_LINE)) break;
    const shown = cutTo(line, Math.max(left - 2, SHORTEST_LINE));
    kept.push(shown);
    left -= sizeOf([shown]);
    if (shown !== line) break;
  }
  return [...kept, ending(lines.length - kept.length)];
}
