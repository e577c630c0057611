import { expect } from "vitest";

export const button = (name) => ({ role: "button", name });
export const field = (name) => ({ role: "textbox", name });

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
