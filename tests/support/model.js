// A scripted language model on loopback. It speaks OpenAI's Responses and Chat Completions APIs, and Gemini's.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? `[${part.type}]`).join("\n");

/** Gemini's contents, as messages of Chat Completions. */
function geminiMessages({ role, parts }) {
  if (role === "model") return [{ role: "assistant", tool_calls: parts.filter((part) => part.functionCall) }];
  return parts.map(({ text, functionResponse }) =>
    functionResponse
      ? { role: "tool", content: Object.values(functionResponse.response).join("\n") }
      : { role: "user", content: text ?? "[image]" },
  );
}

/** One view of all the APIs. `prompt` is all that the user said since the model last spoke. */
function understand(body) {
  const items = body.input ?? body.messages ?? body.contents.flatMap(geminiMessages);
  const isResult = (item) => item.role === "tool" || item.type === "function_call_output";
  const lastWords = items.findLastIndex((item) => item.role === "assistant" && !item.tool_calls?.length);
  const turn = items.slice(lastWords + 1);
  const named = (tool) =>
    tool.tools
      ? tool.tools.map((inner) => ({ ...inner, namespace: tool.name }))
      : (tool.functionDeclarations ?? [tool.function ?? tool]);
  return {
    body,
    tools: (body.tools ?? []).flatMap(named).filter((tool) => tool.name),
    prompt: turn
      .filter((item) => item.role === "user")
      .map((item) => textOf(item.content))
      .join("\n"),
    results: turn.filter(isResult).map((item) => textOf(item.output ?? item.content)),
  };
}

let calls = 0;

function responses({ text, tool, args }) {
  const id = `call_${++calls}`;
  const item = tool
    ? {
        type: "function_call",
        id,
        call_id: id,
        name: tool.name,
        namespace: tool.namespace,
        arguments: JSON.stringify(args ?? {}),
      }
    : { type: "message", id, role: "assistant", content: [{ type: "output_text", text }] };
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  const events = [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id, usage } },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

function completions({ text, tool, args }) {
  const id = `call_${++calls}`;
  const deltas = tool
    ? [
        {
          tool_calls: [
            { index: 0, id, type: "function", function: { name: tool.name, arguments: JSON.stringify(args ?? {}) } },
          ],
        },
      ]
    : text.split(/(?<= )/).map((content) => ({ content }));
  const choices = [
    ...deltas.map((delta) => ({ delta: { role: "assistant", ...delta } })),
    { delta: {}, finish_reason: tool ? "tool_calls" : "stop" },
  ];
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  const chunk = (choice) => ({
    id,
    object: "chat.completion.chunk",
    model: "m",
    choices: [{ index: 0, ...choice }],
    usage,
  });
  return [...choices.map((choice) => `data: ${JSON.stringify(chunk(choice))}\n\n`), "data: [DONE]\n\n"];
}

function geminiStream({ text, tool, args }) {
  const part = tool ? { functionCall: { name: tool.name, args: args ?? {} } } : { text };
  const candidates = [{ index: 0, content: { role: "model", parts: [part] }, finishReason: "STOP" }];
  const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
  return [`data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`];
}

/**
 * `script({prompt, results, tools, body})` gives the next move: `{text}`, `{tool, args}` or `{status}` for an error.
 * `tool` is an offered tool's name, or the end of it. `model.script` can be replaced; `model.requests` has them all.
 */
export async function startModel(script) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    const seen = understand(await json(request));
    model.requests.push(seen);
    const move = await model.script(seen);
    if (move.status) {
      const error = { message: move.text ?? "Scripted failure", type: "invalid_request_error" };
      return response.writeHead(move.status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    }
    const offered =
      seen.tools.find(({ name }) => name === move.tool) ?? seen.tools.find(({ name }) => name.endsWith(move.tool));
    const speak = seen.body.contents ? geminiStream : request.url.endsWith("/responses") ? responses : completions;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of speak({ ...move, tool: move.tool && (offered ?? { name: move.tool }) })) response.write(event);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = {
    script,
    requests: [],
    url: `http://127.0.0.1:${server.address().port}/v1`,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  return model;
}
