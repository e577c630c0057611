// Astro's toolbar removes the attributes that say where each element was written. They are kept for picks.

const attributeFilter = ["data-astro-source-file", "data-astro-source-loc"];

function keep(changes: MutationRecord[]) {
  for (const { target, attributeName, oldValue } of changes) {
    if (oldValue) Reflect.set(target, Symbol.for(`${attributeName}`), oldValue);
  }
}

// This is after the document was parsed and before its modules run, so other apps pay for no observer.
document.addEventListener(
  "readystatechange",
  () => {
    if (!document.querySelector(`[${attributeFilter[0]}]`)) return;
    new MutationObserver(keep).observe(document, { subtree: true, attributeFilter, attributeOldValue: true });
  },
  { once: true },
);
