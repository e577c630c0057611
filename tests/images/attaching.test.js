import { expect, test } from "vitest";
import { button, composer, draftOf, gone, sees, useDesk } from "../cockpit/desk.js";
import { tempDir } from "../support/bridge.js";
import { BLUE, GREEN, noise, pixelsOf, png, RED, received, WHITE } from "./pictures.js";

const desk = useDesk();

const file = (name, buffer, mimeType = "image/png") => ({ name, mimeType, buffer });
const choose = (cockpit, ...files) => cockpit.locator("input[type=file]").setInputFiles(files);
const thumbnail = (cockpit, number, action = "Mark") =>
  button(cockpit, new RegExp(`^${action} \\[image${number}\\]`)).locator("img");

function drop(cockpit, { name, mimeType, buffer }) {
  return cockpit.getByRole("main").evaluate(
    (main, [name, type, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name, { type }));
      main.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, mimeType, [...buffer]],
  );
}

test("a pasted and a dropped image outlive a reload and the pop-out, and are a message by themselves", async () => {
  const agent = await desk.agent();
  const context = await desk.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const { page, cockpit } = await desk.app();
  await page.evaluate(
    (bytes) => {
      const blob = new Blob([new Uint8Array(bytes)], { type: "image/png" });
      return navigator.clipboard.write([new ClipboardItem({ "image/png": blob })]);
    },
    [...png(30, 20, RED)],
  );
  await composer(cockpit).click();
  await page.keyboard.press("ControlOrMeta+V");
  await thumbnail(cockpit, 1).waitFor();
  await button(cockpit, "Settings").click();
  await gone(composer(cockpit));
  await drop(cockpit, file("wrong.png", png(8, 8, BLUE)));
  await thumbnail(cockpit, 2).waitFor();
  await drop(cockpit, file("mock-up.png", png(40, 20, GREEN)));
  await thumbnail(cockpit, 3).waitFor();
  await button(cockpit, "Remove [image2]").click();

  await page.reload();
  await thumbnail(cockpit, 3).waitFor();
  const [popOut] = await Promise.all([context.waitForEvent("page"), button(page, "Pop out").click()]);
  await thumbnail(popOut, 1).waitFor();
  await button(popOut, "Send").click();
  const { text, images } = await received(desk.bridge, agent);
  expect(images.map((part) => pixelsOf(part).at(0.5, 0.5))).toEqual([RED, GREEN]);
  expect(text).toContain(`(image 3; image part 2 of this message)\n  · file: "mock-up.png"\n  · size: 40×20`);

  await gone(thumbnail(popOut, 1));
  await popOut.reload();
  await thumbnail(popOut, 3, "Open").click();
  expect(
    await popOut
      .getByRole("dialog")
      .getByRole("img")
      .evaluate((image) => image.naturalWidth),
  ).toBe(40);
});

test("large, rotated, transparent and vector images arrive within the limits, upright and visible", async () => {
  const agent = await desk.agent();
  const cockpit = await desk.cockpit();
  const landscape = await cockpit.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 60, height: 20 });
    canvas.getContext("2d").fillRect(0, 0, 1, 1);
    return canvas.toDataURL("image/jpeg").split(",")[1];
  });
  const turnedRight = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");
  const jpeg = Buffer.from(landscape, "base64");
  const onNothing = (colour) => png(10, 10, (x) => (x < 5 ? colour : [0, 0, 0, 0]));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10"><rect width="20" height="10" fill="#00f"/>
    <foreignObject width="1" height="1"><p xmlns="http://www.w3.org/1999/xhtml"/></foreignObject></svg>`;
  await choose(
    cockpit,
    file("large.png", noise(2400, 1200)),
    file("photo.jpg", Buffer.concat([jpeg.subarray(0, 2), turnedRight, jpeg.subarray(2)]), "image/jpeg"),
    file("dark.png", onNothing([0, 0, 0])),
    file("light.png", onNothing(WHITE)),
    file("logo.svg", Buffer.from(svg), "image/svg+xml"),
  );
  // While they are still being prepared.
  await composer(cockpit).press("Enter");

  const { text, images } = await received(desk.bridge, agent);
  const [large, photo, dark, light, logo] = images;
  expect(large.mimeType).toBe("image/jpeg");
  expect(text).toMatch(/"large.png"\n {2}· size: \d+×\d+, scaled down from 2400×1200/);
  expect(text).toContain(`"photo.jpg"\n  · size: 20×60\n`);
  expect(Buffer.from(photo.data, "base64").includes("Exif")).toBe(false);
  expect([dark, light].map((part) => pixelsOf(part).at(1, 1))).toEqual([WHITE, [64, 64, 64]]);
  expect(pixelsOf(logo)).toMatchObject({ width: 1024, height: 512 });
  expect(pixelsOf(logo).at(0.5, 0.5)).toEqual(BLUE);
});

test("a refusal, a task and a bridge that is away each say why, and the draft keeps its images", async () => {
  await desk.bridge.owner("sites/project", { origin: desk.site.url, root: tempDir("project") });
  const { cockpit, pageId } = await desk.app();
  await composer(cockpit).fill("Like these");
  const seven = Array.from({ length: 7 }, (_, index) => file(`${index + 1}.png`, png(2, 2, RED)));
  await choose(cockpit, file("notes.png", Buffer.from("Only text")), ...seven);
  await sees(cockpit, /notes.png is not an image.*at most 6 images, so 7.png was not attached/);

  await button(cockpit, "Run as task").click();
  await sees(cockpit, "A task takes no images.");
  const attachments = [{ tag: "[image1]", content: { image: { id: "any", width: 1, height: 1 } } }];
  await expect(desk.bridge.human("tasks/start", { pageId, text: "Go", attachments })).rejects.toThrow(
    /takes no images/,
  );

  await desk.bridge.kill();
  await button(cockpit, "Send").click();
  await sees(cockpit, "The bridge does not answer");
  await draftOf(cockpit).toMatch(/^Like these \[image1\]/);
  await desk.bridge.restart();
  const agent = await desk.agent();
  await thumbnail(cockpit, 6).waitFor();
  await button(cockpit, "Send").click();
  await sees(cockpit, "Copy takes the text alone.");
  expect((await received(desk.bridge, agent)).images).toHaveLength(6);
});
