// What is noted as it happens during a step. A row gives a kind of note its fields and its words.

import { count, quote } from "../dom/text.ts";
import { copyCall, wayOut } from "../dom/way-out.ts";

/** As `describe` names an element. It is named when the note is made, since the app may replace it. */
type Named = { element: string };
type Address = { url: string };

const WORDS = {
  // Fields and choices. `held` is quoted, or stands for a secret.
  heldAlready: ({ element }: Named) => `${element} held that already.`,
  toggledAlready: ({ element, state }: Named & { state: "checked" | "unchecked" }) =>
    `${element} was ${state} already.`,
  toggleMoved: ({ element }: Named) => `${element} was clicked, and its item has moved or left the list.`,
  selectedAlready: ({ option }: { option: string }) => `${quote(option)} was selected already.`,
  choiceNotShown: ({ option }: { option: string }) =>
    `Clicked the option ${quote(option)}, but the control does not show it as chosen.`,
  choicesRemain: ({ element, held }: Named & { held: string }) => `Earlier choices remain: ${element} holds ${held}.`,
  reformatted: ({ held }: { held: string }) => `The app reformatted the text: it holds ${held}.`,
  fieldGone: () => "The field has gone, so its value was not read back.",
  fieldMoved: () => "The field's item has moved or left the list, so it was not read back.",
  partlyRendered: () => "The editor renders only part of the text; that part matches.",
  keysShownElsewhere: () => "The app took the keys, and shows them outside the field.",
  keysHandled: () => "The app handled the keys itself, as a terminal does. What it made of them is unknown.",
  invalidField: ({ field, reason }: { field: string; reason?: string }) =>
    `invalid: ${field}${reason === undefined ? "" : `: ${reason}`}`,
  valueLost: ({ setBy, message }: { setBy: number; message: string }) => `step ${setBy} no longer holds: ${message}`,

  // Other input
  copied: ({ length }: { length?: number }) =>
    `copied ${length ? count(length, "character") : "the app's data"} to aiti's own clipboard`,
  appCopied: ({ shown }: { shown: string }) => `The app copied ${shown} to the tab's clipboard.`,
  uploaded: ({ how, files }: { how: "chose" | "dropped"; files: string[] }) =>
    `${how} ${files.map((file) => quote(file)).join(", ")}`,
  scrolled: ({ element, position }: Named & { position: string }) => `scrolled ${element} to ${position}`,
  notScrolled: ({ element, position, isLocked }: Named & { position: string; isLocked: boolean }) =>
    `${element} did not scroll${isLocked ? ", as its overflow is hidden" : ""}; it is at ${position}`,
  scrolledWhileHidden: () => "The tab is hidden, so content that loads on coming into view may be missing.",
  resized: ({ width, height, touch }: { width: number; height: number; touch: boolean }) =>
    `viewport: ${width}x${height}${touch ? ", touch" : ""}`,
  hoverAfterReload: () => "Styles behind (hover: hover) apply again only after a reload.",
  widerThanScreen: ({ width, mayLackMeta }: { width: number; mayLackMeta: boolean }) =>
    `The page is ${width} px wide: it overflows${mayLackMeta ? ", or has no meta viewport" : ""}.`,
  wheelHandled: () => "The app handled the wheel itself.",
  inlineHandlerBlocked: ({ element, attribute }: Named & { attribute: string }) =>
    `The ${attribute} attribute of ${element} does not run: the page's Content-Security-Policy blocks it ` +
    "(script-src-attr), it has a syntax error, or a script has switched it off.",

  // What the app asks of the browser
  dialog: ({ text }: { text: string }) => text,
  download: ({ file }: { file: string }) => `download: ${file}`,
  newTab: ({ url }: Address) =>
    `This opens ${url} in a new tab, which the browser may block without a trusted gesture. Use navigate, or ${copyCall() ?? "ask the human"}.`,
  openedWindow: ({ url }: Address) => `The app opened a window: ${url}`,
  otherProgram: ({ url }: Address) => `The link hands ${url} to another program, which may need the human.`,
  askedForWindow: ({ url }: Address) => `The app asked for a new tab: ${url || "about:blank"}`,
  askedForProgram: ({ url }: Address) => `The app asked for another program: ${url}`,
  askedForDownload: ({ file }: { file: string }) => `The app asked for a download: ${file}`,
  called: ({ method }: { method: string }) => `The app called ${method}.`,
  refused: ({ attempt }: { attempt: string }) => `${attempt} needs a trusted gesture and was refused. ${wayOut()}`,
  print: () => "The app wants to print. Ask the human to do this step (user_confirm).",
  fileChooser: () => "A file chooser needs a trusted gesture: use an upload step on this target, or ask the human.",
  nativeList: () => "The browser's own list opens only on a trusted gesture. Use a select step.",
  chooserWithheld: () => "The app asked for a file. Use an upload step on this target.",
  listWithheld: () => "The browser's own list was kept closed, since no snapshot shows it. Use a select step.",
  stillLoading: () => "The page is still loading.",
  stayed: () => "A navigation began, and the tab stayed on this page.",
  noPageCame: ({ seconds }: { seconds: number }) =>
    `A navigation began, but no page came within ${seconds} s: a download, an empty response or a slow server.`,

  // Caveats
  looseMatch: ({ element, wanted }: Named & { wanted: string }) => `${JSON.stringify(wanted)} matched ${element}`,
  turnedWheel: ({ tag }: { tag: string }) => `The wheel was turned over <${tag}>, and the app handled it.`,
  zoomedOut: ({ width }: { width: number }) => `The page overflows the screen, so aiti zoomed out to its ${width} px.`,
  swiped: () => "The browser took the finger's move for a swipe, which scrolls, and cancelled the pointer.",
  mouseOnPhone: () => "A finger has no hover and no other button, so a mouse did this. A phone's user cannot.",
  nativeMenu: () => "The app left the context menu to the browser, whose own menu opens only for the human.",
  changedUnasked: ({ element }: Named) => `${element} changed with no message from this page, so perhaps by itself.`,
  ranFrames: () => "The tab is hidden, so aiti ran the app's frames and animations.",
  otherCall: () => "Another call acted on the page during a wait, so this report holds its effects too.",
};

type Kind = keyof typeof WORDS;
type FieldsOf<Words> = Words extends (fields: infer Fields) => string ? Fields : never;

/** `step` is set in a call of several steps. */
export type Note = { [Each in Kind]: { kind: Each; step?: number } & FieldsOf<(typeof WORDS)[Each]> }[Kind];

/** In aiti's browser the bridge tells what became of such a request, so the page must not claim to know. */
export function asRequestOnly(note: Note): Note {
  if (note.kind === "download") return { ...note, kind: "askedForDownload" };
  if (note.kind === "otherProgram") return { ...note, kind: "askedForProgram" };
  const opens = note.kind === "newTab" || note.kind === "openedWindow";
  return opens ? { ...note, kind: "askedForWindow" } : note;
}

export function printNote(note: Note): string {
  const words = (WORDS[note.kind] as (note: Note) => string)(note);
  return note.step ? `step ${note.step}: ${words}` : words;
}
