import { expect } from "vitest";

/** The rows of a tab's steps, without the one for its first load. */
export async function rowsOf(tab) {
  // The recorder decides what a key was in a task of its own.
  await tab.page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  const { steps } = (await tab.call("page_logs", { source: "steps", limit: 200 })).json;
  expect(steps[0]).toMatchObject({ by: "human", step: { do: "navigate" } });
  return steps.slice(1);
}

export const stepsOf = async (tab) => (await rowsOf(tab)).map(({ step }) => step);

/** The recorder loads at the pointer's first move. A test driver, unlike a hand, can click and type before it has. */
async function movePointerIn(page) {
  await page.mouse.move(1, 1);
  await page.waitForFunction("__dbgLauncherInstalled.host.steps.hear");
}

/**
 * Lets `human` use a page from `open`, and replays what was recorded on a fresh one. Both must reach `state`, which
 * `script` reads. Returns the steps.
 */
export async function roundTrip(open, script, state, human) {
  const first = await open();
  await movePointerIn(first.page);
  await human(first.page);
  await expect.poll(() => first.read(script)).toEqual(state);
  const rows = await rowsOf(first);
  expect(rows.filter((row) => row.notReplayable)).toEqual([]);
  const steps = rows.map(({ step }) => step);
  await first.read("localStorage.clear()");
  await first.page.close();
  const second = await open();
  const { isError, text } = await second.call("page_act", { steps });
  expect(isError, `${text}\n${JSON.stringify(steps)}`).toBeFalsy();
  expect(await second.read(script), JSON.stringify(steps)).toEqual(state);
  await second.read("localStorage.clear()");
  return steps;
}

export async function drag(page, from, to, { x = 0, y = 0 } = {}) {
  const middle = async (locator) => {
    const box = await locator.boundingBox();
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  const [start, end] = [await middle(from), await middle(to)];
  await page.mouse.move(...start);
  await page.mouse.down();
  await page.mouse.move(start[0], start[1] + 10, { steps: 2 });
  // It jumps over the items between, since Sortable ignores the moves that closely follow a swap.
  for (const short of [2, 1, 0]) await page.mouse.move(end[0] + x, end[1] + y - short);
  return () => page.mouse.up();
}
