import { Dialog } from "radix-ui";
import { createRoot } from "react-dom/client";

createRoot(document.querySelector("#app")).render(
  <Dialog.Root defaultOpen>
    <Dialog.Content aria-describedby={undefined}>
      <Dialog.Title>Trap</Dialog.Title>
      {/* The bluntest kind of trap, inside Radix's own. */}
      <input aria-label="Trapped" onBlur={({ target }) => setTimeout(() => target.focus())} />
    </Dialog.Content>
  </Dialog.Root>,
);
