// The plugin is plain JavaScript, so that `npm pack` needs nothing installed.
export default async ({ copy }) => {
  for (const name of ["package.json", "README.md", "index.js", "index.d.ts", "bridge.js", "cookies.js", "output.js"]) {
    await copy(`integrations/vite/${name}`, `vite/${name}`);
  }
};
