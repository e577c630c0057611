// A screenshot scrolls the page and back. An app that heard of it would close its menus, or change its address.

let isHidden = false;

/** Call before the window's own scripts run, so that none of their listeners comes first. */
export function guardScrollEvents(view: Window): void {
  for (const type of ["scroll", "scrollend"])
    view.addEventListener(type, (event) => isHidden && event.stopImmediatePropagation(), true);
}

export function hideScrolling(hidden: boolean): void {
  isHidden = hidden;
}
