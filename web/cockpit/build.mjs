// The cockpit talks to the bridge through the very file that other windows can load.
const sharedClient = {
  name: "shared-client",
  setup: (build) =>
    build.onResolve({ filter: /\/bridge-client\.ts$/ }, () => ({ path: "./bridge-client.js", external: true })),
};

export default async ({ bundle, copy }) => {
  await Promise.all([
    bundle("web/cockpit/main.tsx", "public/cockpit.js", { plugins: [sharedClient] }),
    bundle("web/cockpit/bridge-client.ts", "public/bridge-client.js"),
    bundle("web/cockpit/styles/index.css", "public/cockpit.css"),
    copy("web/cockpit/cockpit.html", "public/cockpit.html"),
    copy("web/cockpit/icon.svg", "public/cockpit.svg"),
  ]);
};
