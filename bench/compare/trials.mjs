// What is timed. A trial prepares its page, times one piece of work, and throws unless the app's state bears it out.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { TABLE_ROWS } from "./apps.mjs";
import { startAlone } from "./running.mjs";

const TODOS = ["Buy milk", "Walk the dog", "Write the report"];

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

/** The ref on the first line of a snapshot that matches, in any contender's notation. */
function refOf(snapshot, pattern) {
  for (const line of snapshot.split("\n")) {
    const ref = pattern.test(line) && line.match(/\b(?:ref|uid)=(\w+)/)?.[1];
    if (ref) return ref;
  }
  throw new Error(`The snapshot has no ${pattern}:\n${snapshot.slice(0, 2000)}`);
}

/** `see` gives the text from which an agent learns the page's state after some actions. */
async function doTodos(contender, see) {
  const added = await see(await contender.enterEach(refOf(await contender.look(), /textbox/), TODOS));
  // The first checkbox marks all todos.
  const boxes = added.split("\n").filter((line) => /checkbox/.test(line));
  const filtered = await see(
    await contender.clickEach(refOf(boxes.at(-TODOS.length), /checkbox/), refOf(added, /link "Active"/)),
  );
  const cleared = await see(await contender.clickEach(refOf(filtered, /button "Clear completed/)));
  return { added, filtered, cleared };
}

async function todoTask(contender, byReports) {
  const { browser, received } = contender;
  await browser.evaluate('location.protocol === "http:" && localStorage.clear()');
  await contender.open("/todo/index.html", 'document.activeElement.id === "new-todo"');
  received.length = 0;
  const { ms, result } = await timed(() => doTodos(contender, byReports ? (report) => report : contender.look));
  const texts = [...received];
  const stored = JSON.parse(await browser.evaluate('localStorage["react-todos"]'));
  assert.deepEqual(
    stored.map(({ title, completed }) => [title, completed]),
    TODOS.slice(1).map((title) => [title, false]),
  );
  assert.equal(await browser.evaluate("location.hash"), "#/active");
  const { added, filtered, cleared } = result;
  const shown = (text) => TODOS.filter((title) => text.includes(title));
  assert.deepEqual(shown(added), TODOS);
  if (byReports) {
    // In a report, a dash marks what has gone.
    assert.match(filtered, new RegExp(`^- .*${TODOS[0]}`, "m"));
    assert.match(cleared, /^- button "Clear completed/m);
  } else {
    assert.deepEqual([shown(filtered), shown(cleared)], [TODOS.slice(1), TODOS.slice(1)]);
    assert.doesNotMatch(cleared, /Clear completed/);
  }
  return { ms, texts };
}

/** `expected` runs in the page and lists texts, all of which a complete snapshot holds. */
const snapshotOf = (path, expected) => async (contender) => {
  await contender.open(path);
  const { ms, result } = await timed(contender.look);
  const words = new Set(result.match(/[\w-]+/g));
  const wanted = await contender.browser.evaluate(expected);
  assert.ok(wanted.length > 100, "the page is not the expected one");
  const missing = wanted.filter((word) => !words.has(word));
  assert.ok(!missing.length, `the snapshot lacks ${missing.length} of ${wanted.length} names, such as ${missing[0]}`);
  return { ms, elements: await contender.browser.evaluate('document.querySelectorAll("*").length') };
};

/** `warmUp` rounds are not counted. */
export const TRIALS = {
  evaluate: {
    rounds: 60,
    warmUp: 5,
    prepare: (contender) => contender.open("/counter.html"),
    async run(contender) {
      const { ms, result } = await timed(() => contender.evaluate("1000000 + ++window.clicks"));
      const floor = await timed(() => contender.browser.evaluate("clicks"));
      assert.ok(result.includes(1_000_000 + floor.result), `wrong value: ${result}`);
      return { ms, floor: floor.ms };
    },
  },

  click: {
    rounds: 30,
    warmUp: 3,
    async prepare(contender) {
      await contender.open("/counter.html");
      return { ref: refOf(await contender.look(), /button "Add"/), clicks: 0 };
    },
    async run(contender, state) {
      const { ms, result } = await timed(() => contender.click(state.ref));
      assert.equal(await contender.browser.evaluate("clicks"), ++state.clicks);
      assert.ok(result.includes(`Clicks: ${state.clicks}`), `the effect is not reported: ${result}`);
      return { ms };
    },
  },

  todo: {
    rounds: 9,
    warmUp: 1,
    async run(contender) {
      const withSnapshots = await todoTask(contender, false);
      return { ...(contender.isAiti ? await todoTask(contender, true) : withSnapshots), withSnapshots };
    },
  },

  screenshot: {
    rounds: 20,
    warmUp: 2,
    needsOwnBrowser: true,
    prepare: (contender) => contender.open("/todo/index.html", 'document.activeElement.id === "new-todo"'),
    async run(contender) {
      const { ms, result } = await timed(contender.screenshot);
      const [sent] = contender.pictures;
      const png = sent ? Buffer.from(sent, "base64") : readFileSync(result.match(/\/\S+\.png/)[0]);
      assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16)], ["PNG", 1280]);
      return { ms };
    },
  },

  cold: {
    rounds: 7,
    warmUp: 1,
    needsOwnBrowser: true,
    async run({ name, apps }) {
      let tool;
      try {
        const { ms, result } = await timed(async () => {
          tool = await startAlone(name);
          await tool.goTo(`${apps}/todo/index.html`);
          return tool.look();
        });
        assert.match(result, /textbox/);
        return { ms };
      } finally {
        await tool?.disconnect();
      }
    },
  },

  docs: {
    rounds: 5,
    run: snapshotOf(
      "/rust/std/string/struct.String.html",
      '[...document.querySelectorAll("h4 a.fn")].filter((a) => a.checkVisibility()).map((a) => a.textContent)',
    ),
  },

  table: {
    rounds: 3,
    run: snapshotOf("/table.html", `Array.from({ length: ${TABLE_ROWS} }, (_, n) => "Order-" + (n + 1) + "-x")`),
  },
};
