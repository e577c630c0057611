// A project whose agent is the stand-in, on a bridge that can find no real agent.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { aiti, startBridge, tempDir, until } from "../support/bridge.js";
import { cockpitPeer, pagePeer } from "../support/peers.js";

const STAND_IN = fileURLToPath(new URL("stand-in-agent.js", import.meta.url));
let projects = 0;

/** Its PATH is `bridge.bin` alone, which holds node, git and sh. Its login shell reads no profile. */
export async function startAgentBridge({ env, ...options } = {}) {
  const bin = tempDir("bin");
  for (const name of ["node", "git", "sh", "env"]) {
    symlinkSync(execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(), join(bin, name));
  }
  const shell = join(bin, "login-shell");
  writeFileSync(shell, `#!/bin/sh\nexport PATH=${bin}\nfor last; do :; done\nexec /bin/sh -c "$last"\n`, {
    mode: 0o755,
  });
  return Object.assign(await startBridge({ ...options, env: { PATH: bin, SHELL: shell, ...env } }), { bin });
}

/** A message that has the stand-in take these steps; `stand-in-agent.js` lists them. */
export const scripted = (words, ...steps) => `${words}\nscript: ${JSON.stringify(steps)}`;

export function isAlive(pid) {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A stand-in's command line, and `received(method)` for the entries of its log. */
export function standIn(traits = {}) {
  const log = join(tempDir("agent"), "log.jsonl");
  return {
    command: `node ${STAND_IN} ${log} '${JSON.stringify(traits)}'`,
    received(method) {
      const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line)).filter((entry) => entry.method === method);
    },
  };
}

/**
 * A git repository with `files`, which owns `origin`. Unless `chosen` is false, its agent is a stand-in with `traits`.
 * Without an `origin` it gets one of its own, and a page there that has no browser behind it.
 */
export async function newProject(bridge, { traits, chosen = true, files = {}, origin } = {}) {
  const root = tempDir("project");
  execFileSync("git", ["init", "-q"], { cwd: root, env: bridge.env });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const get = (route, query) => bridge.human(`conversations/${route}?${new URLSearchParams(query)}`);
  const project = {
    root,
    origin: origin ?? `http://app-${++projects}.localhost`,
    ...standIn(traits),
    async use(command = project.command) {
      const { code, stderr } = await aiti(["agent", "use", "--command", command], { cwd: root, env: bridge.env });
      if (code !== 0) throw new Error(stderr);
    },
    /** Claims the origin, as a proxy does at each start of the bridge. */
    async connect() {
      await bridge.owner("sites/project", { origin: project.origin, root });
      if (!origin) project.page = await pagePeer(bridge, { origin: project.origin, answer: () => ({ text: root }) });
    },
    post: (route, body) => bridge.human(`conversations/${route}`, { project: root, ...body }),
    get: (route, query) => get(route, { project: root, ...query }),
    view: async () => (await bridge.owner("conversations")).conversations.find((view) => view.project === root),
    state: (kind) => until(async () => (await project.view())?.state.kind === kind, `the state is ${kind}`),
    /** Returns the stored message. */
    async send(text, more) {
      const payload = { pageId: project.page?.pageId };
      return (await bridge.human("push", { text, payload, origin: project.origin, ...more })).messages[0];
    },
    /** `{turn, items}` as stored, or undefined. */
    turnOf: async (message) => (await get("turns", { messages: message.id })).turns[0],
    ended: (message) =>
      until(async () => {
        const stored = await project.turnOf(message);
        return stored?.turn.endedAt && stored;
      }, "the turn ends"),
    /** Sends, and returns the ended turn. */
    ask: async (text, more) => project.ended(await project.send(text, more)),
    /** The first line of each prompt that the stand-in got. */
    prompts: () =>
      project
        .received("session/prompt")
        .map(({ params }) => params.prompt.find((block) => block.text).text.split("\n")[0]),
  };
  await project.connect();
  if (chosen) await project.use();
  return project;
}

/** What the agent said in a turn, which may not be there yet. */
export const wordsOf = ({ items = [] } = {}) =>
  items.map(({ content }) => (content.kind === "text" ? content.text : "")).join("");

/** A cockpit's socket. `turnOf(message)` gives `{turn, items}` as its frames have built them. */
export async function watchTurns(bridge) {
  const cockpit = await cockpitPeer(bridge);
  cockpit.turnOf = (message) => {
    let built;
    for (const { update } of cockpit.frames) {
      if (update?.turn.messageId !== message.id) continue;
      built = { turn: update.turn, items: update.whole ? [] : built.items };
      for (const item of update.items) built.items[item.id] = structuredClone(item);
      for (const { id, text } of update.appends) built.items[id].content.text += text;
    }
    return built;
  };
  return cockpit;
}
