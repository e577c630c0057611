/** A press anywhere but on a popover's own button closes it, so `button` becomes that of the app's topmost popover. */
export function keepPopoverOpen(button: HTMLButtonElement): void {
  const open = document.querySelectorAll("[popover]:not([popover=manual]):popover-open");
  button.popoverTargetElement = [...open].pop() ?? null;
}
