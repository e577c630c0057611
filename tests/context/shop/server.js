// A shop with a page for each bug, on Express. Like a real app, each page polls and each request is logged.
//
// A bug has `html` and a `script` for its page; `routes`, a `socket` or a `bundle` for its server; `meet`, which is what
// the human does; `symptom`, the text that they then see and pick; and `cause`, which the message must match.

import { once } from "node:events";
import { createRequire } from "node:module";
import { transformSync } from "esbuild";
import { WebSocketServer } from "ws";
import { clientBugs } from "./client-bugs.js";
import { serverBugs } from "./server-bugs.js";

const express = createRequire(new URL("../../hosts/", import.meta.url))("express");
const bugs = Object.values({ ...serverBugs, ...clientBugs });
const app = express();

const pageOf = ({ html, script = "" }, otherPort) => `<!doctype html><html lang="en"><title>Shop</title>
<link rel="icon" href="data:,"><p id="out" role="status"></p>${html}
<script type="module">
const OTHER_ORIGIN = "http://127.0.0.1:${otherPort}";
const show = (text) => { out.textContent = text };
const field = () => document.querySelector("input").value;
const onClick = (handler) => document.querySelector("button").addEventListener("click", handler);
const post = (path, body, headers) =>
  fetch(path, { method: "POST", headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(body) });
setInterval(() => fetch("/api/unread?at=" + Date.now()), 250);
console.log("shop started");
${script};
document.body.dataset.ready = true;
</script>`;

app.use(express.json(), express.urlencoded(), (request, response, next) => {
  response.on("finish", () => console.log(request.method, request.url, response.statusCode));
  next();
});
app.get("/", (_, response) => response.send("<!doctype html><title>Shop</title>"));
app.get("/api/unread", (_, response) => response.json({ unread: 0 }));
app.get("/bug/:number", (request, response) =>
  response.send(pageOf(bugs[request.params.number], other.address().port)),
);
for (const { routes, bundle } of bugs) {
  routes?.(app);
  if (!bundle) continue;
  const [path, source] = bundle;
  const { code } = transformSync(source, { minify: true, sourcemap: "inline", sourcefile: `src${path}` });
  app.get(path, (_, response) => response.type("js").send(code));
}

const [server, other] = [app.listen(0, "127.0.0.1"), app.listen(0, "127.0.0.1")];
await Promise.all([once(server, "listening"), once(other, "listening")]);
const sockets = new Map(bugs.flatMap(({ socket }) => (socket ? [socket] : [])));
new WebSocketServer({ server }).on("connection", (socket, { url }) => sockets.get(url)?.(socket));
console.log(`Listening on http://127.0.0.1:${server.address().port}`);
