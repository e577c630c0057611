/** Safari ends the composition before the key that ends it arrives, and marks that key with 229 alone. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** A key handler for a text area: Enter submits, Shift+Enter breaks the line. */
export const onEnter = (submit: () => void) => (event: KeyboardEvent) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  submit();
};
