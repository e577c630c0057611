import { expect, test, vi } from "vitest";

vi.stubGlobal("document", { documentElement: {} });
vi.stubGlobal("navigator", { platform: "Linux" });
const { validate } = await import("../../web/launcher/engine/step-arguments.ts");

const target = { selector: "button" };

test.each([
  [{ do: "click", ...target, value: "right" }, 'use `value`. For another button use button: "right"'],
  [{ do: "check", ...target, value: false }, "use `value`"],
  [{ do: "hover", ...target, button: "right" }, "use `button`. That is for click, dblclick, drag."],
  [{ do: "fill", ...target, value: "x", at: "1,1" }, "use `at`"],
  [{ do: "fill", ...target, value: ["x"] }, "as one text"],
  [{ do: "press", value: "a", modifiers: "Control" }, "use `modifiers`"],
  [{ do: "click", ...target, to: target }, "use `to`"],
  [{ do: "click", ...target, gone: true }, "use `gone`"],
  [{ do: "click", ...target, exact: true }, "`exact` needs"],
  [{ do: "click", ...target, at: "middle" }, "is no place"],
  [{ do: "click", ...target, modifiers: "Hyper" }, "not one of Control"],
  [{ do: "drag", ...target, to: target, value: "9,9" }, "not both"],
  [{ do: "drag", ...target, to: { at: "9,9" } }, "a target in `to`"],
  [{ do: "navigate", ...target, value: "reload" }, "does not use a target"],
  [{ do: "wait", ...target, value: "Go" }, "does not use `value`"],
  [{ do: "wait", gone: true }, "`gone` needs a target"],
  [{ do: "press", value: "a", nth: 1 }, "`nth` needs"],
  [{ do: "scroll", value: "far" }, "Cannot scroll by"],
])("%j is refused", (step, cause) => {
  expect(() => validate(step, 1)).toThrow(`Step 2 (${step.do}) is not valid, so nothing ran.`);
  expect(() => validate(step, 1)).toThrow(cause);
});
