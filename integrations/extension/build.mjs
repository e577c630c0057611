import { amongApps } from "../../web/launcher/build.mjs";

export default async ({ bundle, copy, root }) => {
  for (const name of ["page", "relay", "worker", "popup"]) {
    const options = { format: "iife", ...(name === "page" && amongApps(root)) };
    await bundle(`integrations/extension/${name}.ts`, `extension/${name}.js`, options);
  }
  for (const name of ["manifest.json", "popup.html", "popup.css"]) {
    await copy(`integrations/extension/${name}`, `extension/${name}`);
  }
};
