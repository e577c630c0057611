import type { AddressInfo } from "node:net";
import type { Plugin, ResolvedConfig } from "vite";
import { type Joined, joinBridge } from "./bridge.ts";
import type { Options } from "./types.d.ts";

const VITE_CLIENT = /\/vite\/dist\/client\/client\.mjs(\?|$)/;

export default function aiti(options: Options = {}): Plugin {
  let config: ResolvedConfig;
  let joined: Joined | undefined;

  function join(port: number) {
    if (joined) return;
    joined = joinBridge(options.bin, config.root, port, config.server.https ? "https" : "http");
    joined.url().then(
      (url) => config.logger.info(`  ➜  aiti:    ${url} (run \`aiti open\` to sign in)`),
      (error: Error) => config.logger.warn(`aiti is off: ${error.message}`),
    );
  }

  /** The launcher's URL, or nothing if aiti could not start: the app then runs without it. */
  async function launcher(): Promise<string | undefined> {
    const url = await joined?.url().catch(() => undefined);
    return url && `${(options.bridge ?? url).replace(/(\/aiti)?\/*$/, "")}/aiti/aiti-launcher.js`;
  }

  function leave() {
    joined?.leave();
    joined = undefined;
  }

  return {
    name: "aiti",
    // Vitest runs a dev server too, in the mode "test".
    apply: (_, { command, mode, isPreview }) => command === "serve" && mode !== "test" && !isPreview,

    configureServer({ config: resolved, httpServer, middlewares }) {
      config = resolved;
      httpServer?.once("listening", () => join((httpServer.address() as AddressInfo).port));
      // In middleware mode the port is somebody else's, and the first request tells it.
      middlewares.use((request, _, next) => {
        join(request.socket.localPort ?? 80);
        next();
      });
    },

    async transformIndexHtml() {
      const src = await launcher();
      return src ? [{ tag: "script", attrs: { src, "data-injected": true }, injectTo: "head-prepend" }] : [];
    },

    // Frameworks that render their own HTML never call `transformIndexHtml`, but their pages load Vite's client.
    async transform(code, id) {
      const src = VITE_CLIENT.test(id) && (await launcher());
      return src ? { code: `${code}\n;(${addLauncher})(${JSON.stringify(src)});\n`, map: null } : null;
    },

    closeBundle: leave,
  };
}

/** Runs in the page. A launcher that is there already makes this one do nothing. */
function addLauncher(src: string) {
  if (typeof document === "undefined") return;
  const nonce = document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? "";
  document.head.append(Object.assign(document.createElement("script"), { src, nonce }));
}
