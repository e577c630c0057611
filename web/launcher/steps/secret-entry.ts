// Keeps what is entered in a secret field out of its step.

import { nameOf } from "../dom/aria.ts";
import { MASK } from "../dom/secrets.ts";
import type { Host, StepEntry } from "../host.ts";

/** Beside the registry's secrets: the rest of a payment card, and a field of any type that asks for a code. */
const CARD_HINT = /\bcc-|one-time-code|card.?(holder|exp)|exp(iry|iration)?.?(month|year)|mm ?\/ ?yy/i;

export function isPrivate(field: Element, host: Host): boolean {
  const hints = ["autocomplete", "name", "id", "placeholder"].map((name) => field.getAttribute(name) ?? "");
  return host.mask.isSecret(field) || hints.some((hint) => CARD_HINT.test(hint));
}

/** Masks the step's value, and names it after its field. */
export function concealValue(row: StepEntry, field: Element): void {
  const words = [nameOf(field), field.getAttribute("name") ?? "", "secret"];
  const names = words.map(
    (each) =>
      each
        .toUpperCase()
        .match(/[A-Z][A-Z\d]*|\d+$/g)
        ?.slice(0, 4)
        .join("_") ?? "",
  );
  row.secret ??= names.find((name) => /^[A-Z]/.test(name));
  row.step.value = MASK;
  row.notices = [];
}
