// Which element a step takes, whether a person could reach it, and what the pointer and the keys do there.

import { describe, expect, test } from "vitest";
import { fieldCases } from "./field-cases.js";
import { reachCases } from "./reach-cases.js";
import { click, failure, press, take } from "./steps.js";
import { inChromium } from "./tabs.js";
import { targetCases } from "./target-cases.js";

const { open, stage } = inChromium();

describe("reach", () => reachCases(open, stage));
describe("targets", () => targetCases(open, stage));
describe("fields", () => fieldCases(open, stage));

describe("beside real input in the same browser", () => {
  /** Notes these events with these properties, in `events`. */
  const recorder = (types, properties) => `<script>
    events = [];
    for (const type of ${JSON.stringify(types.split(" "))}) addEventListener(type, (event) => {
      const flags = ["ctrlKey", "shiftKey", "altKey", "metaKey"].filter((flag) => event[flag]);
      events.push([type, ...${JSON.stringify(properties.split(" "))}.map((name) => event[name] ?? "-"), ...flags].join(" "));
    });
  </script>`;

  test("buttons, modifiers and places send the same events", async () => {
    const types = "keydown keyup pointerdown mousedown contextmenu pointerup mouseup click auxclick dblclick";
    const tab = await open(`${recorder(types, "code button buttons detail offsetX offsetY")}
      <div id="pad" style="width: 200px; height: 100px" oncontextmenu="return false"></div>`);
    for (const [action, button, modifiers] of [
      ["click", "left", []],
      ["click", "right", []],
      ["click", "middle", ["Alt"]],
      ["click", "left", ["Control"]],
      ["dblclick", "left", ["Shift"]],
      ["dblclick", "right", []],
    ]) {
      await tab.page[action]("#pad", { button, modifiers, position: { x: 30, y: 20 } });
      const real = await take(tab, "events");
      await tab.act({ do: action, selector: "#pad", button, modifiers: modifiers.join("+"), at: "30,20" });
      expect(await take(tab, "events")).toEqual(real);
    }
  });

  test("each code of the US layout sends the same events and text", async () => {
    const tab = await open(
      `${recorder("keydown keypress keyup", "key code keyCode location")}<textarea id="pad"></textarea>`,
    );
    const sides = ["Shift", "Control", "Alt", "Meta"].flatMap((name) => [name, `${name}Left`, `${name}Right`]);
    const signs = "Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash Space";
    const chords = [
      ...sides,
      ...`KeyA Digit3 ${signs}`.split(" ").flatMap((code) => [code, `Shift+${code}`]),
      ...["Enter", "Add", "Subtract", "Multiply", "Divide", ..."0123456789"].map((name) => `Numpad${name}`),
      ..."ShiftRight+Digit1 ControlLeft+KeyE Control+Shift NumLock ScrollLock Pause CapsLock F2 Backspace".split(" "),
    ];
    const outcome = async () => [await take(tab, "events"), await tab.read("[pad.value, (pad.value = '')][0]")];
    await tab.page.focus("#pad");
    for (const chord of chords) await tab.page.keyboard.press(chord);
    const real = await outcome();
    await tab.act(...chords.map((chord) => press(chord)));
    expect(await outcome()).toEqual(real);
  });

  test("copy, cut and paste send the same events, and leave the system's clipboard alone", async () => {
    const tab = await open(`${recorder("copy cut paste beforeinput input", "inputType")}
      <input id="from" value="one"><textarea id="to"></textarea><div id="rich" contenteditable></div><input id="own" value="human">
      <input id="api" onkeydown="if (event.key === 'c') navigator.clipboard.writeText('by the app');
        if (event.key === 'v') navigator.clipboard.readText().then((text) => { this.value = text }); return false">
      <button onclick="navigator.clipboard.writeText('/link').catch(() => {})">Copy link</button>
      <input id="data" oncopy="event.clipboardData.setData('text/plain', 'supplied'); return false">`);
    const keys = [
      ...["a", "c"].map((key) => ["#from", key]),
      ...["v", "v", "a", "x"].map((key) => ["#to", key]),
      ["#rich", "v"],
    ];
    const outcome = async () => [await take(tab, "events"), await tab.read("[to.value, rich.textContent]")];
    for (const [selector, key] of keys) await tab.page.press(selector, `ControlOrMeta+${key}`);
    const real = await outcome();
    expect(real[1]).toEqual(["", "oneone"]);
    for (const key of ["a", "x"]) await tab.page.press("#own", `ControlOrMeta+${key}`);
    await tab.read("rich.textContent = ''; events.length = 0");

    const on = (selector, key) => press(`Mod+${key}`, { selector });
    expect(await failure(tab, on("#to", "v"))).toContain("the human's clipboard is not read");
    expect(await tab.act(...keys.map((pair) => on(...pair)))).toContain("copied 3 characters");
    expect(await outcome()).toEqual(real);
    await tab.act(on("#api", "c"), on("#to", "v"), on("#data", "c"), on("#api", "v"));
    await tab.page.press("#own", "ControlOrMeta+v");
    expect(await tab.read("[to.value, api.value, own.value]")).toEqual(["by the app", "supplied", "human"]);
    await tab.act(click("Copy link"), on("#from", "a"), on("#from", "v"));
    expect(await tab.read("from.value")).toBe("/link");
  });
});
