// The way to the bridge. It uses node:http, since fetch gives up on a reply after five minutes and a human may not.

import { createHash, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { type IncomingMessage, request as plain } from "node:http";
import { request as secure } from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Config } from "./config.ts";
import { expandPath, reasonOf } from "./host.ts";

const REPLY_MS = 20_000;
/** The bridge pings every 15 s. */
const SILENCE_MS = 60_000;

/** Nothing reached the bridge. */
export class Unreachable extends Error {}

export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

interface Address {
  url: string;
  token?: string;
}

function send({ url, token }: Address, path: string, signal: AbortSignal, body?: object): Promise<IncomingMessage> {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  // A kept connection may be to a bridge that has died, and a call lost on it could not be told from one that ran.
  const options = { method: body ? "POST" : "GET", headers, signal, agent: false };
  const wellFormed = (_: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);
  return new Promise((resolve, reject) => {
    const request = (url.startsWith("https:") ? secure : plain)(url + path, options, resolve);
    request.on("error", reject).end(body && JSON.stringify(body, wellFormed));
  });
}

async function read<Reply>(response: IncomingMessage): Promise<Reply> {
  const body = await text(response);
  const status = response.statusCode ?? 0;
  if (status === 200) return JSON.parse(body);
  const explained = response.headers["content-type"]?.includes("json") && JSON.parse(body).error;
  throw new Refused(status, explained || `The aiti bridge answered with HTTP ${status}.`);
}

export class Bridge {
  constructor(private readonly config: Config) {}

  async call<Reply>(path: string, body?: object, signal = AbortSignal.timeout(REPLY_MS)): Promise<Reply> {
    return read(await send(await this.locate(), `/bridge/${path}`, signal, body));
  }

  /** Ends when the stream does, or falls silent. */
  async *events<Event>(path: string, signal: AbortSignal): AsyncGenerator<Event> {
    const response = await send(await this.locate(), `/bridge/${path}`, signal);
    if (response.statusCode !== 200) await read(response);
    response.setTimeout(SILENCE_MS, () => response.destroy(new Error("The stream fell silent.")));
    try {
      for await (const line of createInterface({ input: response })) {
        if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
      }
    } finally {
      response.destroy();
    }
  }

  /** Looked up for each request, since a restarted bridge may have another port or token. */
  private async locate(): Promise<Address> {
    const { config } = this;
    const chosen = (config.bridgeUrl || process.env.AITI_BRIDGE_URL)?.replace(/(\/(mcp|bridge))*\/*$/, "");
    const given = config.bridgeToken || process.env.AITI_BRIDGE_TOKEN;
    const file = join(expandPath(config.dataDir || "~/.aiti"), "bridge.json");
    const local: { url?: string; agentToken?: string } = await readFile(file, "utf8")
      .then(JSON.parse)
      .catch(() => ({}));
    const url = chosen || local.url;
    const absent = (cause: string) =>
      new Unreachable(`The aiti bridge is not running (${cause}). Ask the human to start it with \`aiti serve\`.`);
    if (!url) throw absent(`there is no ${file}`);

    const challenge = randomUUID();
    const base = url.replace(/\/t\/[^/]+$/, "");
    const { proof } = await send({ url: base }, `/healthz?challenge=${challenge}`, AbortSignal.timeout(REPLY_MS))
      .then(read<{ proof?: string }>)
      .catch((error) => Promise.reject(absent(`${base}: ${reasonOf(error)}`)));
    if (chosen && (given || base !== url)) return { url, token: given };
    // The local token goes only to the bridge that issued it.
    const expected = createHash("sha256").update(`proof\n${challenge}\n${local.agentToken}\n`).digest("base64url");
    if (local.agentToken && proof === expected) return { url, token: local.agentToken };
    if (!chosen) throw absent(`another program holds ${base}`);
    throw new Unreachable(
      `There is no token for the aiti bridge at ${base}. Set bridgeUrl to what \`aiti url\` prints.`,
    );
  }
}
