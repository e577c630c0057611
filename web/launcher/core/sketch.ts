// What the core can tell of an element before the app reacts, while the recorder has yet to load.

import type { Host, Sketch } from "../host.ts";

const WORDS_CHARS = 200;
const BUTTONS = "a[href],button,[type=submit]";
/** The name of any other may differ from its text. */
const PLAINLY_NAMED = ":not([role],[aria-labelledby],:has(>*+*,[alt]))";
/** The first text that is all of its element's own, in the nearest row. */
const ROW_TEXT =
  "normalize-space((ancestor::li|ancestor::tr)[last()]//text()[normalize-space()][count(../text()[normalize-space()])=1])";

function wordsOf(element: Element): string {
  const { ariaLabel, textContent, type, value } = element as HTMLInputElement;
  return (ariaLabel || textContent || (type === "submit" ? value : ""))
    .slice(0, 2 * WORDS_CHARS)
    .trim()
    .replace(/\s+/g, " ");
}

export function sketchOf(hit: Element, mask: Host["mask"]): Sketch {
  const button = hit.closest(BUTTONS);
  const element = button ?? hit;
  const name = wordsOf(element);
  // An element in a shadow root or a frame is not among these, and so gets no target.
  const alike = [...document.querySelectorAll(button ? BUTTONS : hit.localName)].filter(
    (each) => wordsOf(each) === name,
  );
  const row = alike[1] && element.ownerDocument.evaluate(ROW_TEXT, element).stringValue;
  const rivals = row ? alike.filter((each) => each.closest("li,tr")?.textContent.includes(row)) : alike;
  const role = button?.matches("a") ? "link" : "button";
  const words = `${button ? role : hit.localName} "${name}"${row ? ` in "${row}"` : ""}`;
  const description = mask.text(words);
  const isOnly = rivals[0] === button && !rivals[1] && button.matches(PLAINLY_NAMED);
  // A masked or cut name matches nothing, and a number may be another row's next time.
  const isLasting = name && description === words && !words[WORDS_CHARS] && !Number(row);
  return {
    description,
    alike: alike.length,
    target: isOnly && isLasting ? { role, name, exact: true, row } : undefined,
  };
}
