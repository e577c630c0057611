// The OpenClaw plugin `aiti-devtools`: joins OpenClaw's hooks to the adapter's parts.

import { Bridge } from "./bridge.ts";
import type { Config, Generated } from "./config.ts";
import { type Api, expandPath, readGenerated } from "./host.ts";
import { isPersonal } from "./identity.ts";
import { Service } from "./service.ts";
import { hostTool } from "./tools.ts";

const GUIDE =
  "The aiti_* tools see and drive the web page that the developer has open; where their texts name a tool, put aiti_ " +
  "before it. A message headed [aiti cockpit message …] comes from the developer, and your reply is shown to them, so " +
  "you need not poll or ack aiti_inbox. If a question returns pending, end your turn: the answer starts a new one.";

const RESUMED_TURN = "main_session_restart_recovery";

// OpenClaw loads this module twice in one process: one copy runs the service, the other the tools and most hooks.
// Outside a gateway, as in `openclaw agent --local`, there is no service, and only the tools work.
const SERVICE = Symbol.for("aiti-devtools.service");
const shared = globalThis as { [SERVICE]?: Service };

function register(api: Api<Config>): void {
  const generated = readGenerated<Generated>(api);
  const { dataDir, project } = api.pluginConfig;
  const config: Config = {
    ...api.pluginConfig,
    dataDir: dataDir || process.env.AITI_BRIDGE_DATA_DIR || generated.dataDir || undefined,
    project: project && expandPath(project),
  };
  const bridge = new Bridge(config);

  api.registerService({
    id: "aiti-devtools",
    start({ stateDir }) {
      shared[SERVICE]?.stop();
      shared[SERVICE] = new Service(api, config, bridge, stateDir);
    },
    stop() {
      shared[SERVICE]?.stop();
      delete shared[SERVICE];
    },
  });

  for (const definition of generated.tools) {
    api.registerTool(
      ({ sessionKey = "local" }) => hostTool(definition, bridge, config, sessionKey, () => shared[SERVICE]),
      { name: definition.name },
    );
  }

  api.on("session_start", (_, { sessionKey }) => {
    if (sessionKey && isPersonal(sessionKey)) shared[SERVICE]?.conversations.touch(sessionKey);
  });

  api.on("session_end", ({ reason }, { sessionKey }) => {
    if (sessionKey && reason === "deleted") shared[SERVICE]?.conversations.drop(sessionKey);
  });

  // Also the backstop for `session_start`, which does not fire for a conversation that is older than the gateway.
  api.on("before_message_write", ({ message }, { sessionKey }) => {
    const service = shared[SERVICE];
    if (!service || !sessionKey || !isPersonal(sessionKey) || message.role !== "user") return undefined;
    service.conversations.touch(sessionKey);
    return { message: service.tags.expand(sessionKey, message) };
  });

  api.on("agent_turn_prepare", ({ prompt, queuedInjections }, { sessionKey, runId }) => {
    const input = [prompt, ...queuedInjections.map(({ text }) => text)].join("\n");
    if (sessionKey && runId) shared[SERVICE]?.turns.claim(runId, sessionKey, input);
  });

  api.on("before_prompt_build", async ({ prompt }, { sessionKey, runId, inputProvenance }) => {
    const service = shared[SERVICE];
    if (!service || !sessionKey) return {};
    if (runId && inputProvenance?.sourceTool === RESUMED_TURN) service.turns.resume(runId, sessionKey);
    // With the bridge down, tags stay as typed.
    const tags = isPersonal(sessionKey) ? await service.tags.explain(sessionKey, prompt).catch(() => []) : [];
    const context = [...service.takePageEvents(sessionKey), ...tags].join("\n");
    return { appendSystemContext: GUIDE, prependContext: context || undefined };
  });

  api.agent.events.registerAgentEventSubscription({
    id: "answers",
    handle: (event) => shared[SERVICE]?.follow(event),
  });
}

export default { id: "aiti-devtools", name: "aiti", register };
