import { t } from "./texts.ts";

const LINE_LOOKS: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

/** Git's heading for each file is cut down to the file's name. */
export function Diff({ patch }: { patch: string }) {
  let inHeading = false;
  const lines = patch
    .trimEnd()
    .split("\n")
    .map((line, index) => {
      if (line.startsWith("diff --git ")) {
        inHeading = true;
        return <b key={index}>{line.replace(/^.* "?b\/|"$/g, "")}</b>;
      }
      inHeading &&= !line.startsWith("@@");
      if (inHeading && /^(index|---|\+\+\+) /.test(line)) return null;
      return (
        <span key={index} class={inHeading ? "muted" : LINE_LOOKS[line.charAt(0)]}>
          {line}
        </span>
      );
    });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="scroll-box diff-lines" aria-label={t("Changes")} tabIndex={0}>
      <pre>{lines}</pre>
    </section>
  );
}
