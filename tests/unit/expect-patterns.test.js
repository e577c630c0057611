import { expect, test, vi } from "vitest";

vi.stubGlobal("document", { documentElement: {} });
vi.stubGlobal("navigator", { platform: "Linux" });
const { fitsAddress, saysWords } = await import("../../web/launcher/engine/expect/patterns.ts");
const { validate } = await import("../../web/launcher/engine/step-arguments.ts");

test.each([
  ["/cart", "/cart?from=mail#top", true],
  ["/cart", "/cart/empty", false],
  ["/cart", "/login?next=/cart", false],
  ["/", "/#/login", false],
  ["/", "/#/", true],
  ["/#/done", "/#/done", true],
  ["/orders/*", "/orders/7", true],
  ["/orders/*", "/orders/7/failed", false],
  ["/find?q=thé", "/find?q=th%C3%A9", true],
  ["/find?q=tea", "/find?q=teapot", false],
  ["/a.b", "/aXb", false],
  ["http://localhost:1/cart", "/cart", false],
])("the address %s against %s: %s", (pattern, path, fits) => {
  expect(fitsAddress(pattern, `http://localhost:2${path}`)).toBe(fits);
});

test.each([
  ["Saved", "Saved 3 files", true],
  ["saved", "Unsaved", false],
  ["saved", "Could not be saved", false],
  ["saved", "It wasn't saved", false],
  ["1 item", "11 items", false],
  ["Total: 5", "Total: 5.50", false],
  ["5 €", "-5 €", false],
  ["Total: 5", "Total: 5.", true],
  ["保存", "已保存草稿", true],
])("%s is said by %s: %s", (words, text, says) => {
  expect(saysWords(text, words)).toBe(says);
});

test.each([
  [{}, "Give it a target"],
  [{ contains: "a" }, "needs a target"],
  [{ text: "a", url: "/" }, "takes no target"],
  [{ text: "a", gone: true, value: "b" }, "has no `value`"],
  [{ text: "a", gone: true, count: 2 }, "has no `count`"],
  [{ errors: 2 }, "only be 0"],
  [{ request: "save" }, "names no request"],
  [{ url: "cart" }, "is a path"],
  [{ do: "click", text: "a", state: "enabled" }, "That is for expect"],
])("%j is refused", (fields, cause) => {
  expect(() => validate({ do: "expect", ...fields }, 0)).toThrow(cause);
});
