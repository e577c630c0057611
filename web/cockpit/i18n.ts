// The English text is the key, so a text that lacks its Chinese does not compile.

import { computed } from "@preact/signals";
import { chinese } from "./chinese/index.ts";
import { keptInBrowser } from "./state/storage.ts";

export const chosenLanguage = keptInBrowser<"auto" | "en" | "zh">("language", "auto");

export const language = computed(() => {
  if (chosenLanguage.value !== "auto") return chosenLanguage.value;
  return navigator.language.startsWith("zh") ? "zh" : "en";
});

/** Makes a `t` for a table of texts. `{name}` in a text stands for that value. */
export function translator<Text extends string>(table: Record<Text, string>) {
  return (text: Text, values: Record<string, string | number> = {}): string =>
    (language.value === "zh" ? table[text] : text).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

export const t = translator(chinese);

export function timeOf(at: string | number): string {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language.value, { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}
