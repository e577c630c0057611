// A tab keeps its core while aiti is upgraded, and then loads the parts of the new version.

/** Raise it when the parts come to need something that the core of the last release lacks. */
export const REVISION = 3;

export function assertCoreMatches(): void {
  if (Reflect.get(window, "__dbgLauncherInstalled").revision === REVISION) return;
  throw new Error("This tab was opened with another version of aiti, so nothing ran. Ask the human to reload it.");
}
