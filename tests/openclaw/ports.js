import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

const given = new Set();

/** For programs that cannot take port 0. It lies below the ports that the system hands out, so it stays free. */
export async function sparePort() {
  for (;;) {
    const port = randomInt(2000, 3000) * 10;
    const server = createServer();
    const free = await once(server.listen(port, "127.0.0.1"), "listening").catch(() => false);
    await new Promise((closed) => server.close(closed));
    if (free && !given.has(port)) {
      given.add(port);
      return port;
    }
  }
}
