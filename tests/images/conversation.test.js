import { afterAll, beforeAll, expect, test } from "vitest";
import { newProject, startAgentBridge } from "../conversations/support.js";
import { attached, png, RED } from "./pictures.js";

let bridge;
beforeAll(async () => {
  bridge = await startAgentBridge();
});
afterAll(() => bridge.stop());

async function showImage(traits) {
  const project = await newProject(bridge, { traits });
  const { turn } = await project.ask("", { attachments: [await attached(bridge, 1, png(3, 2, RED))] });
  return { turn, prompt: project.received("session/prompt")[0].params.prompt };
}

test("an ACP agent gets an image as a block of its prompt", async () => {
  const { turn, prompt } = await showImage({ images: true });
  expect(prompt[0].text).toContain("(image 1; image part 1 of this message)");
  expect(prompt).toContainEqual({ type: "image", mimeType: "image/png", data: png(3, 2, RED).toString("base64") });
  expect(turn.imagesLeftOut).toBe(0);
});

test("if it takes none, both it and the human are told", async () => {
  const { turn, prompt } = await showImage({});
  expect(prompt.filter(({ type }) => type !== "text")).toEqual([]);
  expect(JSON.stringify(prompt)).toContain("images were left out");
  expect(turn.imagesLeftOut).toBe(1);
});
