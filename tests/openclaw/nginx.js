// Real nginx, on the files of integrations/nginx with nothing changed but the ports.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, start, tempDir, until } from "../support/bridge.js";
import { onPath } from "../support/chromium.js";

const SOURCE = join(ROOT, "integrations/nginx");

/** `ports` maps each port of the files to the one to use. */
export async function startNginx(form, ports) {
  const folder = tempDir("nginx");
  mkdirSync(join(folder, "aiti"));
  for (const name of readdirSync(SOURCE)) {
    const text = readFileSync(join(SOURCE, name), "utf8").replace(/(?<=127\.0\.0\.1:)\d+/g, (port) => ports[port]);
    writeFileSync(join(folder, "aiti", name), text);
  }
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
     http { access_log access.log; ${temporary.join(" ")} include aiti/${form}.conf; }`,
  );
  const child = start(onPath("nginx"), ["-p", folder, "-c", join(folder, "nginx.conf"), "-e", "stderr"]);
  await until(() => {
    if (child.exitCode !== null) throw new Error(`nginx exited: ${child.output.stderr}`);
    return fetch(`http://127.0.0.1:${ports[8080]}/aiti/healthz`).catch(() => false);
  }, "nginx starts");
  return {
    logs: () => readFileSync(join(folder, "access.log"), "utf8") + child.output.stderr,
    async stop() {
      child.kill("SIGKILL");
      await child.ended;
    },
  };
}
