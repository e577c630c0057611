/** OpenClaw reads a plugin's source when it installs it, and so may its user: it is not minified. */
export async function buildPlugin({ bundle, copy }, name) {
  const options = { platform: "node", external: ["openclaw/*"], minify: false };
  await bundle(`integrations/${name}/index.ts`, `${name}/index.js`, options);
  await copy(`integrations/${name}/openclaw.plugin.json`, `${name}/openclaw.plugin.json`);
}

export default (tools) => buildPlugin(tools, "openclaw");
