/** A program's text, in a box of bounded height. */
export function Output({ label, text }: { label: string; text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    // biome-ignore lint/a11y/useSemanticElements: it groups no fields
    <pre class="output" role="group" aria-label={label} tabIndex={0}>
      {text}
    </pre>
  );
}
