// Lets the contenders take turns at each trial, and gathers the figures.

import { AssertionError } from "node:assert";
import { CONTENDERS, OWN_BROWSER } from "./contenders.mjs";
import { idleSlowdown, launcherBytes, residentMiB } from "./footprint.mjs";
import { report } from "./report.mjs";
import { startContender } from "./running.mjs";
import { TRIALS } from "./trials.mjs";

/** A contender that has spent this long on a trial takes no more turns at it. */
const TRIAL_BUDGET_MS = 20_000;

function chosen(kind, known, wanted = known) {
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no ${kind} "${unknown}". There are: ${known.join(", ")}.`);
  return known.filter((name) => wanted.includes(name));
}

async function takeTurns(contenders, { rounds, warmUp = 0, needsOwnBrowser, prepare, run }, quick) {
  const records = contenders.map((contender) => ({ contender, samples: [], spent: 0, wrong: 0 }));
  for (let round = -warmUp; round < (quick ? Math.ceil(rounds / 5) : rounds); round++) {
    for (let turn = 0; turn < records.length; turn++) {
      // The order flips each round, so that none always follows the same other.
      const record = records[round % 2 ? records.length - 1 - turn : turn];
      const { contender } = record;
      if (contender.stopped || (needsOwnBrowser && !contender.goTo) || record.spent > TRIAL_BUDGET_MS) continue;
      try {
        if (round === -warmUp) record.state = await prepare?.(contender);
        const sample = await run(contender, record.state);
        record.spent += sample.ms;
        if (round >= 0) record.samples.push(sample);
      } catch (error) {
        if (contender.isAiti) throw error;
        console.error(`  ${contender.name} failed: ${error.message.slice(0, 600)}`);
        if (error instanceof AssertionError) {
          record.wrong++;
          continue;
        }
        record.failure = error.message;
        // Its browser may still be at work, which would slow the others.
        await contender.stop();
      }
    }
  }
  return Object.fromEntries(records.map(({ contender, ...record }) => [contender.name, record]));
}

export async function compare({ quick, idleCycles, only, rows }) {
  const names = chosen("contender", Object.keys(CONTENDERS), only && ["aiti", OWN_BROWSER, ...only]);
  const parts = chosen("row", [...Object.keys(TRIALS), "idle"], rows);
  const contenders = [];
  // The browsers lead process groups of their own, which an interrupt does not reach.
  process.once("SIGINT", () => Promise.allSettled(contenders.map((each) => each.stop())).then(() => process.exit(130)));
  try {
    for (const name of names) contenders.push(await startContender(name));
    const [aiti, ...others] = contenders;
    const figures = { names, trials: {}, browser: aiti.browser.version, launcherBytes: await launcherBytes(aiti) };
    figures.tools = Object.fromEntries(contenders.map(({ name, tools }) => [name, JSON.stringify(tools)]));
    for (const part of parts.filter((name) => name in TRIALS)) {
      console.error(`Measuring: ${part}`);
      figures.trials[part] = await takeTurns(contenders, TRIALS[part], quick);
    }
    await Promise.all(others.map((other) => other.stop()));
    if (parts.includes("idle")) {
      console.error("Measuring: idle");
      figures.idle = await idleSlowdown(aiti, quick ? Math.ceil(idleCycles / 5) : idleCycles);
    }
    figures.memory = { bridge: residentMiB(aiti.bridge.pid), relay: residentMiB(aiti.pid) };
    return report(figures);
  } finally {
    await Promise.allSettled(contenders.map((contender) => contender.stop()));
  }
}
