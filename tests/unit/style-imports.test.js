import { expect, test } from "vitest";
import { importedFiles } from "../../web/launcher/inspect/css/blocks.ts";

const ROOT = "http://127.0.0.1/src/";

test.each([
  ["./base.css", "main.css", ["base.css"]],
  ["tailwindcss", "main.css", []],
  ["theme", "main.less", ["theme.less"]],
  ["parts/mix", "main.scss", ["parts/_mix.scss", "parts/mix.scss", "parts/mix/_index.scss"]],
])("an import of %s in %s", (name, from, files) => {
  expect(importedFiles(name, ROOT + from)).toEqual(files.map((file) => ROOT + file));
});
