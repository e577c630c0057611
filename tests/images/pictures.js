import { randomBytes } from "node:crypto";
import { PNG } from "pngjs";

export const [RED, GREEN, BLUE, WHITE] = [
  [255, 0, 0],
  [0, 192, 0],
  [0, 0, 255],
  [255, 255, 255],
];

/** `colour` is `[r, g, b]`, `[r, g, b, a]`, or a function that gives one for `x` and `y`. */
export function png(width, height, colour) {
  const image = new PNG({ width, height });
  for (let at = 0; at < width * height; at++) {
    const [r, g, b, a = 255] = typeof colour === "function" ? colour(at % width, Math.floor(at / width)) : colour;
    image.data.set([r, g, b, a], at * 4);
  }
  return PNG.sync.write(image, { filterType: 0 });
}

/** No encoder makes it much smaller. */
export function noise(width, height) {
  const data = randomBytes(width * height * 3);
  return PNG.sync.write({ width, height, data }, { colorType: 2, inputColorType: 2, filterType: 0, deflateLevel: 0 });
}

/** An image part in PNG. `at` takes shares of its width and height. */
export function pixelsOf(part) {
  const { width, height, data } = PNG.sync.read(Buffer.from(part.data, "base64"));
  const at = (x, y) => {
    const start = (Math.floor(y * (height - 1)) * width + Math.floor(x * (width - 1))) * 4;
    return [...data.subarray(start, start + 3)];
  };
  return { width, height, at };
}

/** Stores an image through the bridge's API, and returns its attachment. */
export async function attached(bridge, number, file) {
  const { id, width, height } = await bridge.human("images", { data: file.toString("base64") });
  return { tag: `[image${number}]`, content: { image: { id, width, height } } };
}

/** Waits for the agent's one message, acknowledges it, and returns its text and its image parts. */
export async function received(bridge, { agentKey }) {
  const call = (args) => bridge.agent("agent/tools/call", { agentKey, tool: "aiti_inbox", args });
  const { result, images = [] } = await call({ wait: 40 });
  const [{ id, text }] = JSON.parse(result).messages;
  await call({ ack: [id] });
  return { text, images };
}
