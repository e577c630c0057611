import { bundleCore } from "../launcher/build.mjs";

export default async ({ bundle, out }) => {
  await Promise.all([
    bundleCore({ bundle, out }, "web/proxy/launcher.ts", "public/aiti-proxied.js"),
    bundle("web/proxy/service-worker.ts", "proxy/service-worker.js", { format: "iife" }),
  ]);
};
