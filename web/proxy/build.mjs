import { amongApps } from "../launcher/build.mjs";

export default async ({ bundle, root }) => {
  await Promise.all([
    bundle("web/proxy/addresses.ts", "proxy/addresses.js", { ...amongApps(root), format: "iife" }),
    bundle("web/proxy/service-worker.ts", "proxy/service-worker.js", { format: "iife" }),
  ]);
};
