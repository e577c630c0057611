// Finds secrets in text by their names and shapes. src/redact/text.rs applies the same patterns in the bridge.

import { CARD, HARMLESS, NAME, NAMED, SHAPES } from "./secret-patterns.ts";

const harmless = new RegExp(HARMLESS, "i");
const endsInName = new RegExp(`${NAME}[ :：=>?-]*$`, "i");
/** Most log lines match nothing, and so cost this one search. */
const suspect = new RegExp([NAME, CARD, ...SHAPES.map(({ find }) => find)].join("|"), "i");

function failsLuhn(number: string): boolean {
  const digits = [...number.replace(/\D/g, "")].reverse().map(Number);
  return digits.reduce((sum, digit, place) => sum + (place % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit), 0) % 10 > 0;
}

const rules = [
  { find: new RegExp(CARD, "gi"), unless: { test: failsLuhn } },
  ...[...SHAPES, ...NAMED].map(({ find, unless }) => ({
    find: new RegExp(find, "gi"),
    unless: unless ? new RegExp(unless) : undefined,
  })),
];

/** The only matches that can go on past the end of a line. */
const spansLines = /PRIVATE KEY-----|\\\n/i;

/** Goes line by line, so that one suspect word does not make every rule search a whole snapshot. */
export function maskPatterns(text: string): string {
  if (text.includes("\n") && !spansLines.test(text)) return text.split("\n").map(maskPatterns).join("\n");
  if (!suspect.test(text)) return text;
  return rules.reduce(
    (rest, { find, unless }) =>
      rest.replace(find, (match, kept: string, secret: string) =>
        harmless.test(secret) || unless?.test(secret) ? match : `${kept}***${match.slice(kept.length + secret.length)}`,
      ),
    text,
  );
}

/** A parser's "Unexpected token" is no secret. */
export const namesSecret = (label: string) =>
  endsInName.test(label.slice(-50)) && !/expected token/i.test(label.slice(-50));

/** For a value that comes apart from its name, as in `console.log("token", x)`. After a sentence it may be a reason. */
export function maskLabelled(label: string, value: string): string {
  const named = namesSecret(label) && !(label.trim().includes(" ") && value.includes(" "));
  return named && !harmless.test(value) && !/^\d{1,3}$/.test(value) ? "***" : value;
}
