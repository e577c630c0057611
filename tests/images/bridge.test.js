import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { onDisk } from "../secrets/disk.js";
import { aiti, startBridge, tempDir } from "../support/bridge.js";
import { connectMcp } from "../support/mcp.js";
import { attached, BLUE, GREEN, noise, png, RED } from "./pictures.js";

let bridge;
beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge.stop());

const base64 = (file) => file.toString("base64");
const attachAll = (files) => Promise.all(files.map((file, index) => attached(bridge, index + 1, file)));
const register = async (agentId) => (await bridge.agent("agent/register", { agentId, sessionId: "main" })).agentKey;

test.each(["stdio", "http"])(
  "over MCP (%s) they are image parts, and no result has more than six",
  async (transport) => {
    const mcp = await connectMcp(bridge, { transport, name: `over-${transport}` });
    onTestFinished(mcp.close);
    const to = (await mcp.call("aiti_inbox")).json.agentKey;
    const [small, largest] = [[png(4, 3, RED), png(5, 3, GREEN)], Array.from({ length: 6 }, () => noise(590, 590))];
    await bridge.human("push", { to, text: "Make [image2] like this", attachments: await attachAll(small) });
    await bridge.human("push", { to, text: "", attachments: await attachAll([png(1, 1, BLUE)]) });
    await bridge.human("push", { to, text: "", attachments: await attachAll(largest) });

    const first = await mcp.call("aiti_inbox");
    const parts = (files) => files.map((file) => ({ type: "image", mimeType: "image/png", data: base64(file) }));
    expect(first.content.slice(1)).toEqual(parts([...small, png(1, 1, BLUE)]));
    expect(first.json.messages.map((message) => message.imageParts)).toEqual([[1, 2], [3]]);
    expect(first.json.messages[0].text).toBe(
      "Make Image (image 2; image part 2 of this message)\n  · size: 5×3\n like this " +
        "Image (image 1; image part 1 of this message)\n  · size: 4×3\n",
    );
    const second = await mcp.call("aiti_inbox", { ack: { ids: first.json.messages.map(({ id }) => id) } });
    expect(second.content.slice(1)).toEqual(parts(largest));
  },
);

test("`aiti call` saves them as files, and keeps its output JSON", async () => {
  const options = { env: { ...bridge.env, TMPDIR: tempDir() }, cwd: tempDir("project") };
  const { agentKey } = JSON.parse((await aiti(["call", "aiti_inbox"], options)).stdout);
  await bridge.human("push", { to: agentKey, text: "", attachments: await attachAll([png(2, 2, RED)]) });
  const { stdout, stderr } = await aiti(["call", "aiti_inbox"], options);
  expect(JSON.parse(stdout).messages).toMatchObject([{ imageParts: [1] }]);
  expect(readFileSync(stderr.match(/image part 1 as (.+)/)[1])).toEqual(png(2, 2, RED));
});

test.each([
  ["no base64", "data:image/png;base64,AAAA", 400, /not base64/],
  ["nothing", "", 400, /not a PNG or JPEG/],
  ["an SVG", base64(Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg"/>`)), 400, /not a PNG or JPEG/],
  ["half a header", base64(png(2, 2, RED).subarray(0, 18)), 400, /not a PNG or JPEG/],
  ["a long side", base64(png(2001, 1, RED)), 413, /2001×1 pixels and the limit is 2000/],
  ["too many bytes", base64(noise(600, 600)), 413, /the limit is 1 MiB/],
])("the bridge refuses %s", async (_, data, status, message) => {
  await expect(bridge.human("images", { data })).rejects.toMatchObject({
    status,
    message: expect.stringMatching(message),
  });
});

test("a message with too many images, a lost one or a doubled tag is refused whole", async () => {
  const to = await register("refusals");
  const seven = await attachAll(Array(7).fill(png(1, 1, RED)));
  const push = (attachments) => bridge.human("push", { to, text: "Look", attachments });
  await expect(push(seven)).rejects.toThrow(/7 images and the limit is 6/);
  await expect(push([seven[0], { ...seven[1], tag: "[图片1]" }])).rejects.toThrow(/a `tag` of its own/);
  await bridge.human("images/discard", { id: seven[1].content.image.id });
  await expect(push(seven.slice(0, 2))).rejects.toThrow(/does not have \[image2\]/);
  expect((await bridge.human(`history?q=Look`)).messages).toEqual([]);
  expect((await push([seven[0]])).messages).toHaveLength(1);
});

test("an image outlives a crash, and leaves the disk with the last copy of its message or with its draft", async () => {
  const files = [noise(20, 20), noise(20, 20), noise(20, 20)];
  const [sent, removed] = await attachAll(files);
  const isOnDisk = (file) => onDisk(bridge, file.subarray(100, 132)).length > 0;
  const erase = (...conditions) => aiti(["history", "--delete", ...conditions], { env: bridge.env });
  await Promise.all(["one", "two"].map(register));
  await bridge.human("push", { to: "all", text: "", attachments: [sent] });
  await bridge.restart();

  for (const { content } of [sent, removed]) await bridge.human("images/discard", { id: content.image.id });
  expect(files.map(isOnDisk)).toEqual([true, false, true]);
  await erase("--agent", "one");
  const { images } = await bridge.agent("agent/tools/call", { agentKey: "two/main", tool: "aiti_inbox" });
  expect(images).toEqual([{ mimeType: "image/png", data: base64(files[0]) }]);
  await erase("image 1");
  expect(files.map(isOnDisk)).toEqual([false, false, true]);
  await erase("--all");
  expect(isOnDisk(files[2])).toBe(false);
});
