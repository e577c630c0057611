import { expect, test } from "vitest";
import { inFirefox } from "../engine/tabs.js";
import { stepsOf } from "./support.js";

const { open, stage } = inFirefox();

test("Firefox records a first click, typing and a stream, and the app gets its data", async () => {
  stage.site.route("/lines", (_, response) => response.writeHead(200, { "content-type": "text/plain" }).end("a\nb"));
  const tab = await open(`<input aria-label="City"><ul><li>Milk <button>Drop</button>
    <li>Bread <button id="drop" onclick="this.parentNode.remove()">Drop</button></ul>`);
  await tab.page.click("#drop");
  await tab.page.type("input", "Oslo");
  await expect
    .poll(() => stepsOf(tab))
    .toEqual([
      { do: "click", role: "button", name: "Drop", exact: true, row: "Bread" },
      { do: "fill", role: "textbox", name: "City", exact: true, value: "Oslo" },
    ]);
  const read = await tab.page.evaluate(async () => {
    let text = "";
    for await (const chunk of (await fetch("/lines")).body.pipeThrough(new TextDecoderStream())) text += chunk;
    return text;
  });
  expect(read).toBe("a\nb");
  const [{ id }] = (await tab.call("page_network", { url: "/lines" })).json.requests;
  const { frames } = (await tab.call("page_network", { id })).json;
  expect(frames.map(({ text }) => text)).toEqual(["a\n", "b"]);
});
