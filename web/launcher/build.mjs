import { join } from "node:path";

const PARTS = ["engine", "commands", "window", "picker", "sources", "redraw"];

// Puts the launcher on the ignore list of the browser's devtools, so that a console row still names the app's line.
const ignoreMe = { version: 3, sources: ["aiti"], names: [], mappings: "AAAA;".repeat(20), ignoreList: [0] };
const footer = `//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(ignoreMe))}`;

export default async ({ bundle, root }) => {
  const entryOf = (part) => `web/launcher/${part}/index.ts`;
  // The redraw's library must not show up in the app's logs and requests.
  const options = { redraw: { drop: ["console"], inject: [join(root, "web/launcher/redraw/quiet-fetch.ts")] } };
  await Promise.all([
    bundle(entryOf("core"), "public/aiti-launcher.js", { format: "iife", footer: { js: footer } }),
    ...PARTS.map((part) => bundle(entryOf(part), `public/aiti-${part}.js`, options[part])),
  ]);
};
