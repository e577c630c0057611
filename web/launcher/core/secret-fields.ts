// The page's one registry of secret fields, and of what they have held. A field that was secret once stays so.

import { NAME } from "./secret-patterns.ts";
import { type Fingerprint, fingerprintsOf, maskFingerprints } from "./secret-values.ts";

type Field = HTMLInputElement;

interface Entry {
  /** What a field that takes this one's place would share with it. */
  marks: unknown[];
  value: string;
  /** Values that were deleted or overwritten, such as a mistyped password. */
  earlier: string[];
}

const REMEMBERED_FIELDS = 50;
const HANDED_OVER = 20;
const HINTS = ["id", "name", "autocomplete", "aria-label", "placeholder"];
const secretHint = new RegExp(
  String.raw`${NAME}(?:[\s\d_*:\uff1a.#\]-]|again|input|field|value|show|hide|webauthn)*(?:$|[(\uff08])`,
  "i",
);

const secretFields = new WeakSet<Field>();
/** The latest secret fields, oldest first. They are held after they leave the page, since their values live on. */
const entries = new Map<Field, Entry>();
/** Of the values in the tab's earlier documents. */
let inherited: Fingerprint[] = [];
let fingerprints: Fingerprint[] | undefined;
let labelIndexes: Map<Node, Map<unknown, HTMLLabelElement[]>> | undefined;

/** `field.labels` searches the whole document for each field, so the labels are indexed once for each task. */
function labelOf(field: Field): string {
  const root = field.getRootNode() as Document;
  if (!labelIndexes) queueMicrotask(() => (labelIndexes = undefined));
  labelIndexes ??= new Map();
  const index =
    labelIndexes.get(root) ??
    Map.groupBy(root.querySelectorAll<HTMLLabelElement>("label[for]"), (label) => label.htmlFor);
  labelIndexes.set(root, index);
  const around = field.closest("label");
  const label =
    root.getElementById?.(field.getAttribute("aria-labelledby") ?? "") ??
    index.get(field.id)?.[0] ??
    (around?.control === field ? around : undefined);
  return label?.textContent.trim() || field.ariaLabel || field.placeholder;
}

const marksOf = (field: Field) => [field.id, field.name, labelOf(field) || field.parentNode];

function looksSecret(field: Field): boolean {
  const hints = [labelOf(field), ...HINTS.map((name) => field.getAttribute(name) ?? "")];
  return (
    field.type === "password" ||
    hints.some((hint) => secretHint.test(hint.slice(0, 100))) ||
    // A one-time code often has a box for each character.
    (field.maxLength === 1 &&
      (/otp|code|digit/i.test(hints.join()) ||
        !!field.parentElement?.parentElement?.querySelector("[autocomplete=one-time-code]"))) ||
    /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"))
  );
}

/** Some "show" buttons put another element in the place of the password field. */
function replacesSecret(field: Field): boolean {
  const own = marksOf(field);
  return [...entries].some(
    ([old, { value, marks }]) =>
      ((value.length > 2 && value === field.value) || own.some((mark, at) => mark && mark === marks[at])) &&
      old.type !== "hidden" &&
      !old.checkVisibility(),
  );
}

/** Makes the field secret, and masks its value in all text from here on. */
export function register(field: Field): void {
  const { value } = field;
  const entry = entries.get(field) ?? { marks: [], value: "", earlier: [] };
  secretFields.add(field);
  if (field.isConnected && !entry.marks.length) entry.marks = marksOf(field);
  entries.set(field, entry);
  if (entries.size > REMEMBERED_FIELDS) entries.delete(entries.keys().next().value as Field);
  if (value === entry.value) return;
  if (![value, ...entry.earlier].some((kept) => kept.startsWith(entry.value))) {
    entry.earlier = [...entry.earlier.slice(-4), entry.value];
  }
  entry.value = value;
  fingerprints = undefined;
}

/** Passwords, card numbers, one-time codes and keys. Asking also notes what a secret field holds. */
export function isSecret(element: Element): boolean {
  const field = element as Field;
  const holdsText =
    /^(password|text|search|tel|number|hidden|textarea)$/.test(field.type) && field.matches("input,textarea");
  const secret = holdsText && (secretFields.has(field) || looksSecret(field) || replacesSecret(field));
  if (secret) register(field);
  return secret;
}

/** Those of the latest field first. */
const ownFingerprints = () =>
  [...entries.values()].reverse().flatMap(({ value, earlier }) => [value, ...earlier].flatMap(fingerprintsOf));

const distinct = (all: Fingerprint[]) => [...new Map(all.map((each) => [each.hash, each])).values()];

/** An app may show or log a secret without its name. */
export function maskEntered(text: string): string {
  // One value may hold another.
  fingerprints ??= distinct([...ownFingerprints(), ...inherited]).sort((one, other) => other.length - one.length);
  return maskFingerprints(text, fingerprints);
}

/** A form's answer may repeat what was entered, so `kept` takes the fingerprints to the tab's next document. */
export function keepEnteredIn(kept: Record<string, unknown>): void {
  const inherit = (given: unknown) => {
    inherited = Array.isArray(given) ? given.filter((each) => each?.length > 0) : [];
    fingerprints = undefined;
  };
  inherit(kept.entered);
  Object.defineProperty(kept, "entered", {
    enumerable: true,
    // A plain word or number goes no further than one document, since it would hide ordinary text.
    get: () => distinct([...ownFingerprints(), ...inherited.filter(({ plain }) => !plain)]).slice(0, HANDED_OVER),
    set: inherit,
  });
}
