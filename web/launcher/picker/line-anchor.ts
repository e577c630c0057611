// Finds a line of a file again after the file was edited.

/** The fewest lines around a line that occur only once in its file. The line is the middle one. */
export type Anchor = string[];

const WIDEST_RADIUS = 30;
const LONGEST_ROW = 200;

/** Indentation is left out, since wrapping an element changes it. */
const rowsOf = (text: string) => text.split("\n").map((row) => row.trim().slice(0, LONGEST_ROW));

function linesMatching(rows: string[], anchor: Anchor): number[] {
  const radius = (anchor.length - 1) / 2;
  const fits = (middle: number) => anchor.every((row, offset) => (rows[middle - radius + offset] ?? "") === row);
  return rows.flatMap((_, index) => (fits(index) ? [index + 1] : []));
}

export function anchorAt(text: string, line: number): Anchor | undefined {
  const rows = rowsOf(text);
  for (let radius = 0; radius <= WIDEST_RADIUS; radius++) {
    const anchor = Array.from({ length: 2 * radius + 1 }, (_, offset) => rows[line - 1 - radius + offset] ?? "");
    if (linesMatching(rows, anchor).length === 1) return anchor;
  }
}

/** Undefined if the line was changed, removed or doubled. */
export function lineOf(anchor: Anchor, text: string): number | undefined {
  const lines = linesMatching(rowsOf(text), anchor);
  return lines.length === 1 ? lines[0] : undefined;
}
