// The OpenClaw plugin `macp`: an ACP backend whose turns are tasks in a MACP queue.

import { join } from "node:path";
import { registerAcpRuntimeBackend, unregisterAcpRuntimeBackend } from "openclaw/plugin-sdk/acp-runtime-backend";
import { type Api, expandPath, readGenerated } from "../openclaw/host.ts";
import { Backend } from "./backend.ts";
import type { Config } from "./config.ts";
import { aliasSpawn, MACP } from "./spawn.ts";

function register(api: Api<Config>): void {
  const config = api.pluginConfig;
  let backend: Backend | undefined;

  api.registerService({
    id: MACP,
    start({ stateDir }) {
      const logDir = config.logDir ? expandPath(config.logDir) : join(stateDir, "state", MACP);
      const workspaceOf = (agentId: string) =>
        api.runtime.agent.resolveAgentWorkspaceDir(api.runtime.config.current(), agentId);
      backend = new Backend(config, readGenerated<{ binary: string }>(api).binary, logDir, workspaceOf);
      registerAcpRuntimeBackend({ id: MACP, runtime: backend });
    },
    stop() {
      unregisterAcpRuntimeBackend(MACP);
      backend?.stop();
    },
  });

  api.on("before_tool_call", ({ params }) => aliasSpawn(api, params), { matcher: ["sessions_spawn"] });
}

export default { id: MACP, name: "MACP", register };
