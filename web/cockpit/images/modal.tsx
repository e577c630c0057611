import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  label: string;
  onClose(): void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. */
export function Modal({ label, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back, and removal does not.
    return () => element?.close();
  }, []);
  // Escape would also close the window around the cockpit.
  const keepEscape = (event: KeyboardEvent) => event.key === "Escape" && event.stopPropagation();
  return (
    <dialog ref={dialog} class="image-dialog" aria-label={label} onClose={onClose} onKeyDown={keepEscape}>
      {children}
    </dialog>
  );
}
