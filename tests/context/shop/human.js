// What the scripted human does in a page.

export const click = (name) => (page) => page.getByRole("button", { name, exact: true }).click();

export const fillAndClick = (fields, name) => async (page) => {
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
  await click(name)(page);
};
