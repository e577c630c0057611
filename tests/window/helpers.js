export const windowOf = (page) => page.getByRole("region", { name: "aiti window" });
export const cockpitOf = (page) => page.frameLocator('iframe[title="aiti"]');
export const draftOf = (page) => cockpitOf(page).getByRole("textbox", { name: "Message" });
export const pickerOf = (page) => page.locator("aiti-ui .picker .prompt");

export async function openWindow(page) {
  await page.getByRole("button", { name: "Open aiti" }).click();
  await draftOf(page).waitFor();
}

export async function assist(bridge, pageId, op, args = {}) {
  return (await bridge.human("page/assist", { pageId, op, args })).value;
}

/** Arms the picker as the cockpit's button does, lets `human` act, and returns the pick. */
export async function pick(bridge, { page, pageId }, human) {
  const [picked] = await Promise.all([assist(bridge, pageId, "pick"), pickerOf(page).waitFor().then(human)]);
  return picked;
}

/** Without Playwright's checks, which refuse disabled and covered elements. */
export async function clickOn(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  await locator.page().mouse.click(x + width / 2, y + height / 2);
}
