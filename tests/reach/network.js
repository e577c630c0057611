// A laptop and a phone, as two network namespaces joined by a cable. Neither has a route to anything else.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

export const LAPTOP = "192.168.77.1";
const PHONE = "192.168.77.2";

/** A namespace lasts as long as a process in it; this one ends with its input. */
async function hold(prefix) {
  const [program, ...args] = [...prefix, "sh", "-c", "ip link set lo up && echo ready && exec cat"];
  const holder = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const advice = "No network namespace. Install iproute2, and check that this system allows `unshare -rn true`.";
  const failed = once(holder, "exit").then(() => Promise.reject(new Error(advice)));
  await Promise.race([once(holder.stdout, "data"), failed]);
  const enter = ["nsenter", "--target", `${holder.pid}`, "--user", "--net", "--preserve-credentials"];
  return {
    pid: holder.pid,
    /** The words that put a command into this namespace. */
    enter,
    exec: async (words, options) =>
      (await promisify(execFile)(enter[0], [...enter.slice(1), ...words], options)).stdout,
    stop: () => holder.stdin.end(),
  };
}

export async function startNetwork() {
  const laptop = await hold(["unshare", "-rn"]);
  const phone = await hold([...laptop.enter, "unshare", "-n"]);
  await laptop.exec(`ip link add name wlan0 type veth peer name wlan1 netns ${phone.pid}`.split(" "));
  await laptop.exec(["sh", "-c", `ip address add ${LAPTOP}/24 dev wlan0 && ip link set wlan0 up`]);
  await phone.exec(["sh", "-c", `ip address add ${PHONE}/24 dev wlan1 && ip link set wlan1 up`]);
  return { laptop, phone };
}
