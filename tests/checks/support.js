// A small app in several states of repair, and projects that hold checks of it.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { aiti, cleanEnv, parsed, tempDir } from "../support/bridge.js";
import { startSite } from "../support/chromium.js";

export const FORMAT_1 = readFileSync(new URL("fixtures/format-1.json", import.meta.url), "utf8");
export const PASSWORD = "correct horse 7";

const ADD = `list.append(Object.assign(document.createElement("li"), { textContent: note.value })); note.value = ""; out.textContent = "Saved";`;
/** What the app does with the server's answer. All but `fixed` only look right, or not even that. */
export const VERSIONS = {
  fixed: { status: 201, script: ADD },
  broken: { status: 500, script: `out.innerHTML = '<b role="alert">Not Saved</b>'` },
  "saved-over-a-failure": { status: 500, script: ADD },
  "hidden-error": { status: 201, script: `${ADD} fetch("/api/slow").then(() => null.count)` },
  renamed: { status: 201, script: ADD, button: "Save draft" },
};

const notesPage = (version, { script, button = "Save" }) => `<!doctype html><title>Notes</title>
  <label>Note <input id="note"></label> <select aria-label="List"><option>Home<option>Work</select>
  <button id="save">${button}</button><p id="out"></p>
  <ul id="list"><li><input type="checkbox"> <span>Tea</span><li><input type="checkbox"> <span>Milk</span></ul>
  <script>save.onclick = async () => { await fetch("/api/notes?${version}", { method: "POST", body: note.value }); ${script} }</script>`;

/** `/notes` is the fixed version unless `site.version` or its query names another. */
export async function startNotes() {
  const site = await startSite();
  const html = (response, body) => response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(body);
  site.route("/notes", (request, response) => {
    const version = request.url.split("?")[1] ?? site.version ?? "fixed";
    html(response, notesPage(version, VERSIONS[version]));
  });
  site.route("/api/notes", (request, response) =>
    response.writeHead(VERSIONS[request.url.split("?")[1]].status).end('{"detail":"the notes table is locked"}'),
  );
  site.route("/api/slow", (_, response) => setTimeout(() => response.end("{}"), 300));
  site.route("/login", async (request, response) => {
    const given = new URLSearchParams(await text(request)).get("word");
    if (given === PASSWORD)
      return response.writeHead(303, { location: "/account", "set-cookie": "user=ann; HttpOnly" }).end();
    const form = `<form method="post"><label>Password <input name="word" type="password"></label><button>Enter</button></form>`;
    html(response, form + (given ? `<p>${given} is wrong</p><script>console.error("${given}")</script>` : ""));
  });
  site.route("/account", (request, response) =>
    html(response, `<h1>${request.headers.cookie ? "Ann" : "Nobody"}</h1>`),
  );
  return site;
}

export const check = (path, steps, more) => ({ format: 1, title: "It works", path, steps, ...more });
export const noteCheck = (version) => ({ ...JSON.parse(FORMAT_1), path: `/notes?${version}` });
export const heading = (name, timeout) => ({ do: "expect", role: "heading", name, timeout });
export const SIGN_IN = check("/login", [
  { do: "fill", text: "Password", secret: "PASSWORD" },
  { do: "press", value: "Enter" },
  { do: "expect", url: "/account", timeout: 1000 },
]);

/** `checks` has a file's content, or its JSON, by the check's name. */
export function newProject(checks = {}) {
  const root = tempDir("project");
  const write = (path, content) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content.steps ? JSON.stringify(content) : content);
  };
  for (const [name, content] of Object.entries(checks)) write(`.aiti/checks/${name}.json`, content);
  async function command(words, env) {
    const result = await aiti(["check", ...words], { cwd: root, env: cleanEnv({ TMPDIR: tempDir(), ...env }) });
    const json = parsed(result.stdout);
    return { ...result, json, byName: Object.fromEntries(json?.checks.map((each) => [each.name, each]) ?? []) };
  }
  return { root, write, command };
}
