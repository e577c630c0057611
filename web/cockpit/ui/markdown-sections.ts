// Cuts Markdown into sections that are rendered apart, so that a growing text costs only its last section.

/** A section may end at a blank line once it is this long. */
const ENOUGH_CHARS = 1500;
/** A section ends here wherever it is, except in a table, which would lose its heading. */
const MOST_CHARS = 6000;
const MOST_TABLE_CHARS = 30_000;

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const CONTINUES_BLOCK = /^(\s|$|[-*+>]|\d+[.)])/;
/** A line, or of a longer one a piece that ends after a space if it can. */
const PIECE = /[^\n]{0,2000}(?:\n|$)|[^\n]{1000,1999} |[^\n]{2000}/gu;

/** More text changes only the last section, or adds new ones. A code block that is cut is opened again. */
export function sectionsOf(text: string): string[] {
  const sections: string[] = [];
  let section = "";
  let fence: string | undefined;
  let afterBlankLine = false;
  for (const piece of text.match(PIECE) ?? []) {
    const mark = FENCE.exec(piece)?.[1];
    const closesFence = !!fence && !!mark?.startsWith(fence) && piece.trim() === mark;
    const beginsBlock = afterBlankLine && !fence && !CONTINUES_BLOCK.test(piece);
    const limit = beginsBlock ? ENOUGH_CHARS : piece.startsWith("|") ? MOST_TABLE_CHARS : MOST_CHARS;
    if (piece && !closesFence && section.length >= limit) {
      sections.push(section);
      section = fence ? `${fence}\n` : "";
    }
    section += piece;
    fence = closesFence ? undefined : (fence ?? mark);
    afterBlankLine = !piece.trim();
  }
  return [...sections, section];
}
