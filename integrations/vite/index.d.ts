import type { Plugin } from "vite";

export interface Options {
  /** The aiti binary. Default: `AITI_BIN`, then the npm package `aiti`, then `aiti` on PATH. */
  bin?: string;
  /** The bridge's address as the browser sees it, if its port is forwarded under another number. */
  bridge?: string;
}

/** Adds aiti's launcher to the dev server's pages. A production build gets nothing. */
export default function aiti(options?: Options): Plugin;
