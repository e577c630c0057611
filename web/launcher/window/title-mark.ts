// The title of a framed cockpit shows nowhere, so the app's title carries the mark while its tab is hidden.

let mark = "";

export function markTitle(unseen: number): void {
  const wanted = unseen > 0 ? `(${unseen}) ` : "";
  if (wanted === mark) return;
  // The app may have set a title of its own since, and a title is read back trimmed.
  const title = `${document.title} `;
  document.title = wanted + (title.startsWith(mark) ? title.slice(mark.length) : title).trimEnd();
  mark = wanted;
}
