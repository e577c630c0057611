export default async ({ bundle, copy }) => {
  // Both are left readable: they are there to be copied from.
  const readable = { format: "iife", minify: false };
  await bundle("web/web-agent/host-protocol.ts", "public/host-protocol.js", readable);
  await bundle("web/web-agent/example.ts", "public/web-agent.js", readable);
  await copy("web/web-agent/example.html", "public/web-agent.html");
  await copy("web/web-agent/example.css", "public/web-agent.css");
};
