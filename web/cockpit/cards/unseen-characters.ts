// Characters that draw nothing, pass for a space, or reorder the text around them.

const UNSEEN = /((?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** The text in pieces. Every second piece is such a character, spelled out as `U+202E`. */
export function splitAtUnseen(text: string): string[] {
  const spelled = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  return text.split(UNSEEN).map((piece, index) => (index % 2 ? spelled(piece) : piece));
}
