// The pages that are measured. Every contender gets the same ones; aiti's also carry its script tag.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { ROOT } from "../../tests/support/bridge.js";
import { bundle } from "../../tests/support/chromium.js";

export const TABLE_ROWS = 5000;
const TYPES = { ".html": "text/html; charset=utf-8", ".css": "text/css", ".js": "text/javascript" };

const page = (body) => `<!doctype html><html lang="en"><head><title>Bench</title></head><body>${body}</body></html>`;

/** Ten elements. */
const orderRow = (n) =>
  `<tr><td><input type="checkbox" aria-label="Select ${n}"></td><td><a href="/orders/${n}">Order-${n}-x</a></td>` +
  `<td>Customer ${n % 97}</td><td>${(n * 37) % 1000}.00</td><td>Paid</td><td><button>Edit</button></td></tr>`;

function rustDocs() {
  const folder = join(
    execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim(),
    "share/doc/rust/html",
  );
  if (!existsSync(folder)) throw new Error(`${folder} is missing. Run \`rustup component add rust-docs\`.`);
  return folder;
}

const folders = { todo: join(ROOT, "node_modules/todomvc/examples/react"), rust: rustDocs() };
const production = { minify: true, tsconfigRaw: {}, define: { "process.env.NODE_ENV": '"production"' } };
const orders = Array.from({ length: TABLE_ROWS }, (_, index) => orderRow(index + 1)).join("");
const generated = {
  "/counter.html": page(`<h1>Counter</h1><p id="shown">Clicks: 0</p>
    <button onclick="shown.textContent = 'Clicks: ' + ++clicks">Add</button><script>clicks = 0</script>`),
  "/table.html": page(`<h1>Orders</h1><table>${orders}</table>`),
  "/busy.html": page('<div id="root"></div><script src="/busy.js"></script>'),
  "/busy.js": await bundle("bench/compare/busy-app.jsx", production),
  "/quote.json": '{"price":1}',
};

function read(path) {
  const [, folder, ...rest] = path.split("/");
  const file = folders[folder] && join(folders[folder], ...rest);
  return file && existsSync(file) ? readFileSync(file) : generated[path];
}

export async function serveApps(scriptTag = "") {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://apps");
    const body = read(pathname);
    if (!body) return response.writeHead(404).end();
    response.setHeader("content-type", TYPES[extname(pathname)] ?? "application/octet-stream");
    response.end(pathname.endsWith(".html") ? String(body).replace("<title>", `${scriptTag}<title>`) : body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.unref();
  return `http://127.0.0.1:${server.address().port}`;
}
