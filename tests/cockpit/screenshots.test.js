import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { button, gone, sees, useDesk } from "./desk.js";

const EDGE = 4;
const GREEN_PAGE = `<style>html, body { height: 100%; margin: 0; background: #00c000 }</style>`;
const shoot = (agent, args) => agent.ask("page_exec", { cmd: "Page.captureScreenshot", args }, { imagePart: true });

/** The share of the picture that has this colour, allowing for video encoding and its dark edge. */
function share({ image }, colour) {
  const { data, width, height } = PNG.sync.read(Buffer.from(image.data, "base64"));
  let matching = 0;
  for (let y = EDGE; y < height - EDGE; y++) {
    for (let x = EDGE; x < width - EDGE; x++) {
      matching += colour.every((value, channel) => Math.abs(data[(y * width + x) * 4 + channel] - value) < 48);
    }
  }
  return matching / ((width - 2 * EDGE) * (height - 2 * EDGE));
}

describe("with tab capture", () => {
  const desk = useDesk({ args: ["--auto-accept-this-tab-capture", "--window-size=1100,900"] });

  test("the agent gets real pixels without aiti's window, and at once after 'always'", async () => {
    const agent = await desk.agent();
    await desk.newContext({ viewport: null });
    const { page, cockpit } = await desk.app(GREEN_PAGE);
    const asked = shoot(agent, { reason: "To see the colour", maxWidth: 400 });
    await sees(cockpit, "To see the colour");
    expect(await cockpit.getByRole("timer").textContent()).toMatch(/^[0-4]:\d\d$/);
    await button(cockpit, "Capture").click();
    await sees(cockpit, "Real pixels");
    await cockpit.getByRole("checkbox", { name: "Always for this origin" }).check();
    await button(cockpit, "Send screenshot").click();
    const first = await asked;
    expect(first).toMatchObject({ mode: "capture", width: 400 });
    expect(share(first, [0, 192, 0])).toBe(1);

    await page.addStyleTag({ content: "html, body { background: #0000ff !important }" });
    const second = await shoot(agent, { maxWidth: 400 });
    expect(second.mode).toBe("capture");
    expect(share(second, [0, 0, 255])).toBe(1);

    await button(cockpit, "Settings").click();
    await button(cockpit, /^Stop: Tab capture/).click();
    await gone(button(cockpit, /^Stop: Tab capture/));
    expect((await shoot(agent, { maxWidth: 400 })).mode).toBe("redraw");
  });
});

describe("without tab capture", () => {
  const desk = useDesk();

  test("a sharing prompt that nobody answers gives way to a redraw, and is not shown again", async () => {
    const agent = await desk.agent();
    const { cockpit } = await desk.app(GREEN_PAGE);
    const asked = shoot(agent, { maxWidth: 300 });
    await button(cockpit, "Capture").click();
    await sees(cockpit, "Redrawn from the DOM");
    await button(cockpit, "Retake").click();
    await button(cockpit, "Share the tab for real pixels").waitFor();
    await button(cockpit, "Send screenshot").click();
    expect(await asked).toMatchObject({ mode: "redraw", note: expect.stringContaining("not real pixels") });
  });

  test("the picture is redrawn and labelled so, and can be retaken or withheld", async () => {
    const agent = await desk.agent();
    const { page, cockpit } = await desk.app(GREEN_PAGE, { headers: { "permissions-policy": "display-capture=()" } });
    const withheld = shoot(agent, {});
    await button(cockpit, "Capture").click();
    await sees(cockpit, "Redrawn from the DOM");
    await button(cockpit, "Cancel").click();
    expect((await withheld).image).toBeUndefined();

    const asked = shoot(agent, { maxWidth: 300 });
    await button(cockpit, "Capture").click();
    const preview = cockpit.getByRole("img", { name: "Screenshot preview" });
    const green = await preview.getAttribute("src");
    await page.addStyleTag({ content: "html, body { background: #0000ff !important }" });
    await button(cockpit, "Retake").click();
    await expect.poll(() => preview.getAttribute("src")).not.toBe(green);
    await cockpit.getByRole("textbox", { name: "Comment" }).fill("now blue");
    await button(cockpit, "Send screenshot").click();
    expect(await asked).toMatchObject({ mode: "redraw", width: 300, comment: "now blue" });
    expect(share(await asked, [0, 0, 255])).toBe(1);
  });
});
