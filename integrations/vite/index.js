// @ts-check

import { joinBridge } from "./bridge.js";
import { reportCookies } from "./cookies.js";
import { copyOutputTo, keepOutput } from "./output.js";

const VITE_CLIENT = /\/vite\/dist\/client\/client\.mjs(\?|$)/;

/** @type {typeof import("./index.d.ts").default} */
const aiti = (options = {}) => {
  /** @type {import("vite").ResolvedConfig} */
  let config;
  /** @type {ReturnType<typeof joinBridge> | undefined} */
  let joined;

  /** @param {number} port */
  function join(port) {
    if (joined) return;
    joined = joinBridge(options.bin, config.root, port, config.server.https ? "https" : "http");
    copyOutputTo(config.root, joined.output);
    joined.url().then(
      (url) => config.logger.info(`  ➜  aiti:    ${url} (run \`aiti open\` to sign in)`),
      (error) => config.logger.warn(`aiti is off: ${error.message}`),
    );
  }

  /** The launcher's URL, or nothing if aiti could not start: the app then runs without it. */
  async function launcher() {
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
      keepOutput();
      httpServer?.once("listening", () => {
        const address = httpServer.address();
        if (address && typeof address === "object") join(address.port);
      });
      // In middleware mode the port is somebody else's, and the first request tells it.
      middlewares.use((request, _, next) => {
        join(request.socket.localPort ?? 80);
        next();
      });
      middlewares.use(reportCookies(() => joined?.url()));
    },

    async transformIndexHtml() {
      const src = await launcher();
      // The tag blocks the page until the bridge answers. Without it, Vite's client adds the launcher once it does.
      if (!(await joined?.answers())) return [];
      return src ? [{ tag: "script", attrs: { src, "data-injected": true }, injectTo: "head-prepend" }] : [];
    },

    // Frameworks that render their own HTML never call `transformIndexHtml`, but their pages load Vite's client.
    async transform(code, id) {
      const src = VITE_CLIENT.test(id) && (await launcher());
      return src ? { code: `${code}\n;(${addLauncher})(${JSON.stringify(src)});\n`, map: null } : null;
    },

    closeBundle: leave,
  };
};

export default aiti;

/**
 * Runs in the page, and in its workers.
 * @param {string} src
 */
function addLauncher(src) {
  if (typeof document === "undefined" || "__dbgLauncherInstalled" in window) return;
  const meta = /** @type {HTMLElement | null} */ (document.querySelector("meta[property=csp-nonce]"));
  const script = Object.assign(document.createElement("script"), { src, nonce: meta?.nonce ?? "" });
  script.toggleAttribute("data-injected");
  // A script that is still loading holds back the page's `load` event, and a request does not.
  fetch(src, { method: "HEAD", mode: "no-cors" })
    .catch(() => {})
    .then(() => document.head.append(script));
}
