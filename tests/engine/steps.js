import { expect } from "vitest";

export const button = (name) => ({ role: "button", name });
export const field = (name) => ({ role: "textbox", name });
export const click = (name, more) => ({ do: "click", ...button(name), ...more });
export const press = (value, more) => ({ do: "press", value, ...more });
/** Notes the text of each button that is clicked, in `hits`. */
export const HITS = `<script>hits = []; addEventListener("click", ({ target }) => hits.push(target.textContent))</script>`;
export const take = (tab, list = "hits") => tab.read(`${list}.splice(0)`);

/** The ref on the first line that starts so. */
export function refOf(outline, start) {
  expect(outline).toContain(`${start} [ref=`);
  return outline.split(`${start} [ref=`)[1].split("]")[0];
}

/** The report of a call that must fail. */
export async function failure(tab, ...steps) {
  const { isError, text } = await tab.call("page_act", { steps });
  expect(isError, text).toBe(true);
  return text;
}
