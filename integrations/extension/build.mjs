export default async ({ bundle, copy }) => {
  for (const name of ["page", "relay", "worker", "popup"]) {
    await bundle(`integrations/extension/${name}.ts`, `extension/${name}.js`, { format: "iife" });
  }
  for (const name of ["manifest.json", "popup.html", "popup.css"]) {
    await copy(`integrations/extension/${name}`, `extension/${name}`);
  }
};
