// Whether a field that holds something other than the text it was given has only reformatted that text, as a mask does.

import { squeeze } from "../../dom/aria.ts";

export interface Filling {
  wanted: string;
  /** What the field held before, and what it holds afterwards. */
  before: string;
  held: string;
}

const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;
const COUNTRY_CODES = [/^\+\d/, /^\+\d\d/, /^\+\d{3}/];
/** Prefixes that are recognised even in a field that has not changed. */
const KNOWN_PREFIXES = [/^\+\d{1,3}(?=\D)/, /^https?:\/\//];
/** A mask's own prefix, such as `SKU-`. */
const FIXED_PREFIX = /^[\p{L}\p{N}]{1,4}[-/:#]/u;
/** Letters such as the `DD/YYYY` that a date mask has left to fill. */
const PLACEHOLDERS = /(?<!\p{L})(\p{L})\1+(?!\p{L})/gu;
/** A currency or a unit, around a number. */
const UNITS = /^(?:[A-Z]{3}\s|[A-Z]{0,2}\p{Sc})|(?<=\p{N})[^\p{L}\p{N}]+\p{L}{1,3}\.?$/gu;
/** The units of a field that has changed, which include words such as `kilograms` or `per month`. */
const WORD_UNITS = /^[^\p{L}\p{N}]*\p{L}+|\p{L}+(?:[ /]\p{Ll}+)?[^\p{L}\p{N}]*$/gu;
const ANY_UNITS = /^\P{N}+|\P{N}+$/gu;
/** The place of the 0 that `.5` leaves out. */
const BEFORE_BARE_FRACTION = /(?<![\p{L}\p{N}])(?=[.,]\d)/u;

/** The letters and digits of a text. */
export const lettersAndDigits = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

const withoutUnits = ({ before, held }: Filling) => held.replace(held === before ? UNITS : WORD_UNITS, "");

const hasLetters = (text: string) => /\p{L}/u.test(text);

/** A number without its padding zeros. It stays text, since a card number has more digits than a float. */
const canonical = (number: string) => number.replace(/^(-?)0+(?=\d)/, "$1").replace(/\.0*$|(\.\d*[1-9])0+$/, "$1");

/** The parts of a date or a time, so that `9:05` is `09:05`. */
const partsOf = (text: string) => text.match(/\d+/g)?.map(canonical).join();

/** The amounts that a text may show, with a point or with a comma before its fraction. */
function amountsIn(text: string): string[] {
  const digits = text
    .replace(BEFORE_BARE_FRACTION, "0")
    .replace(ANY_UNITS, "")
    .replace(/[\s'’]/g, "");
  const sign = /^\P{N}*[-−(]/u.test(text) ? "-" : "";
  const withPoint = digits.replace(/,(?=\d{3}|\d\d,)/g, "");
  const withComma = digits.replace(/\.(?=\d{3})/g, "").replace(",", ".");
  return [withPoint, withComma].filter((each) => PLAIN_NUMBER.test(each)).map((each) => canonical(sign + each));
}

/** The text, and what is left of it without each kind of thing that masks add. */
function formsWithoutMask(filling: Filling): string[] {
  const { wanted, before, held } = filling;
  const changed = held !== before;
  const prefixes = changed ? [...KNOWN_PREFIXES, ...COUNTRY_CODES, FIXED_PREFIX] : KNOWN_PREFIXES;
  const forms = [held, ...prefixes.map((prefix) => held.replace(prefix, ""))];
  if (hasLetters(wanted)) return forms;
  if (!wanted) return [...forms, held.replace(PLACEHOLDERS, "")];
  return [...forms, held.replace(PLACEHOLDERS, ""), withoutUnits(filling)];
}

/** An emptied mask shows its punctuation, its prefix or a zero amount. */
function isEmptied(filling: Filling): boolean {
  const { before, held } = filling;
  if (held === before) return held.includes("_") && formsWithoutMask(filling).some((form) => !lettersAndDigits(form));
  return formsWithoutMask(filling).some((form) => !lettersAndDigits(form)) || amountsIn(held).includes("0");
}

function isSameNumber(filling: Filling): boolean {
  const { wanted, before, held } = filling;
  const amounts = amountsIn(held);
  if (amounts.includes(canonical(wanted))) return !hasLetters(withoutUnits(filling).replace(PLACEHOLDERS, ""));
  // A number that has lost its sign or its point is another number, and so is one that has gained a point.
  if (/\D/.test(wanted) || PLAIN_NUMBER.test(held)) return false;
  if (/^[^\p{L}\p{N}_]*[-−]/u.test(held)) return false;
  // A mask for money takes digits as cents. In a field that did not change, that cannot be told from a refusal.
  if (held === before && amounts.some((amount) => amount.includes("."))) return false;
  return formsWithoutMask(filling).some((form) => lettersAndDigits(form) === wanted);
}

/** Gives its verdict, or `undefined` to leave the filling to the later rules. */
type Rule = (filling: Filling) => boolean | undefined;

const onlySpacesDiffer: Rule = ({ wanted, held }) => squeeze(held) === squeeze(wanted) || undefined;

const emptiedField: Rule = (filling) => (filling.wanted ? undefined : isEmptied(filling));

const plainNumber: Rule = (filling) => (PLAIN_NUMBER.test(filling.wanted) ? isSameNumber(filling) : undefined);

const onlyPunctuation: Rule = ({ wanted, before, held }) =>
  lettersAndDigits(wanted) ? undefined : held !== before && !lettersAndDigits(held) && held.includes(wanted);

const formattedAmount: Rule = (filling) => {
  const [amount] = hasLetters(filling.wanted) ? [] : amountsIn(filling.wanted);
  if (!amount) return undefined;
  if (isSameNumber({ ...filling, wanted: amount })) return true;
  // The sign and the point of an amount are no mere punctuation.
  return /\D/.test(amount) ? false : undefined;
};

const dateOrTime: Rule = ({ wanted, held }) =>
  (!hasLetters(wanted + held) && !amountsIn(wanted).length && partsOf(held) === partsOf(wanted)) || undefined;

/** A field that still holds other capitals or punctuation has refused the very difference that was asked for. */
const unchangedWords: Rule = (filling) =>
  filling.held === filling.before && hasLetters(filling.wanted)
    ? formsWithoutMask(filling).includes(filling.wanted)
    : undefined;

const RULES = [
  onlySpacesDiffer,
  emptiedField,
  plainNumber,
  onlyPunctuation,
  formattedAmount,
  dateOrTime,
  unchangedWords,
];

export function isReformatted(filling: Filling): boolean {
  for (const rule of RULES) {
    const verdict = rule(filling);
    if (verdict !== undefined) return verdict;
  }
  return formsWithoutMask(filling).some((form) => lettersAndDigits(form) === lettersAndDigits(filling.wanted));
}
