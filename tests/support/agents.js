// A clean home in which the real codex, gemini, pi and opencode use a scripted model, and contact nothing else.

import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { cleanEnv, ROOT } from "./bridge.js";

/** codex, codex-acp, gemini, pi, opencode, openclaw, next, conformance, and the Node 24 that some of them need. */
export const HOSTS_BIN = realpathSync(join(ROOT, "tests/hosts/node_modules/.bin"));

const codexConfig = (url) => `model = "lab"
model_provider = "lab"
check_for_update_on_startup = false
analytics.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, apps = false }

[model_providers.lab]
name = "lab"
base_url = "${url}"
env_key = "LAB_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;

/** The settings for a bridge whose login shell has that environment. The bridge itself gets none of it. */
export function loginShellEnv(model) {
  const { HOME, ...settings } = agentEnv(model);
  const profile = Object.entries(settings).map(([name, value]) => `export ${name}='${value}'\n`);
  writeFileSync(join(HOME, ".profile"), profile.join(""));
  return { HOME, SHELL: "/bin/sh", PATH: "/usr/bin:/bin" };
}

/** The environment of that home. Its PATH has the test's agents and the system's own programs alone. */
export function agentEnv(model, extra = {}) {
  const off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"];
  const env = cleanEnv({
    PATH: [HOSTS_BIN, "/usr/bin", "/bin"].join(delimiter),
    LAB_KEY: "none",
    PI_OFFLINE: "1",
    GOOGLE_GEMINI_BASE_URL: new URL(model.url).origin,
    // opencode tries an npm install in the background.
    npm_config_offline: "true",
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    ...extra,
  });
  const files = {
    ".codex/config.toml": codexConfig(model.url),
    // Not in the environment, where opencode would take it for a provider of its own.
    ".gemini/.env": "GEMINI_API_KEY=none\n",
    ".gemini/settings.json": {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      model: { name: "gemini-2.5-pro" },
      security: { auth: { selectedType: "gemini-api-key" } },
    },
    ".pi/agent/models.json": {
      providers: { lab: { baseUrl: model.url, api: "openai-completions", apiKey: "$LAB_KEY", models: [{ id: "m" }] } },
    },
    ".pi/agent/settings.json": { defaultProvider: "lab", defaultModel: "m" },
    ".config/opencode/opencode.json": {
      autoupdate: false,
      share: "disabled",
      model: "lab/m",
      provider: {
        lab: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: model.url, apiKey: "{env:LAB_KEY}" },
          models: { m: {} },
        },
      },
    },
  };
  for (const [name, contents] of Object.entries(files)) {
    const path = join(env.HOME, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof contents === "string" ? contents : JSON.stringify(contents, null, 2));
  }
  return env;
}
