// The title of a framed cockpit shows nowhere, so the app's title carries the mark while its tab is hidden.

let mark = "";

/** The app may have set a title of its own since the mark was put on. */
const withoutMark = (text: string) => (text.startsWith(mark) ? text.slice(mark.length) : text);

export function markTitle(unseen: number): void {
  const wanted = unseen > 0 ? `(${unseen}) ` : "";
  if (wanted === mark) return;
  // Not `document.title`, which is read back trimmed.
  const own = withoutMark(titleElement()?.text ?? "");
  document.title = wanted + own;
  mark = wanted;
  hideMarkFromHydration();
}

const titleElement = () => [...document.querySelectorAll("title")].find((each) => each instanceof HTMLTitleElement);

/** React 18 throws the server's HTML away if the title's `textContent` is not what the server wrote. */
function hideMarkFromHydration(): void {
  const title = titleElement();
  if (!title) return;
  Object.defineProperty(title, "textContent", {
    configurable: true,
    get: () => withoutMark(title.text),
    set(text: string | null) {
      title.text = text ?? "";
    },
  });
}
