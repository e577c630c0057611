// The figures as the Markdown of docs/performance.md.

import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";
import { getEncoding } from "js-tiktoken";

/** The targets are leads: for the script in a page, and for aiti's browser. */
const TIMED = {
  evaluate: { title: "Trivial evaluate", targets: [5] },
  click: { title: "Click, with its effect reported", targets: [2, 2] },
  todo: { title: "TodoMVC task", targets: [4, 3] },
  screenshot: { title: "Screenshot", targets: [undefined, 1] },
  cold: { title: "Cold start to the first snapshot", targets: [undefined, 1] },
  docs: { title: "Complete snapshot", targets: [5] },
  table: { title: "Complete snapshot", targets: [10] },
};

const EVERY_SNAPSHOT = "The same, if aiti takes all four snapshots too";

const o200k = getEncoding("o200k_base");
const tokensIn = (text) => o200k.encode(text).length;
const whole = (value) => Math.round(value).toLocaleString("en-US");
const figure = (value) => (value < 100 ? value.toPrecision(3) : whole(value));
const percent = (ratio) => `${ratio < 1 ? "−" : "+"}${Math.abs((ratio - 1) * 100).toFixed(1)}%`;
const verdict = (target, met) => `${target}: ${met ? "met" : "**missed**"}`;

function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The mean of ratios, and two standard errors. */
function estimate(ratios) {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const mean = sum(ratios) / ratios.length;
  const margin = 2 * Math.sqrt(sum(ratios.map((ratio) => (ratio - mean) ** 2)) / (ratios.length - 1) / ratios.length);
  return { mean, margin, text: `${percent(mean)} ± ${(margin * 100).toFixed(1)}` };
}

export function report({ names, trials, tools, launcherBytes, memory, idle, browser }) {
  const rows = [];
  const notes = [];

  /** `values` has a number for each contender, or a word where there is none. The first two are aiti's. */
  function compared(title, values, ...judges) {
    const best = Math.min(...values.slice(2).filter(Number.isFinite));
    const leads = values.slice(0, 2).map((value, index) => {
      const lead = best / value;
      const judged = Number.isFinite(value) && judges[index]?.(Number.isFinite(lead) && lead, value);
      return [Number.isFinite(lead) && `${lead.toFixed(1)}×`, judged && `(${judged})`].filter(Boolean).join(" ");
    });
    rows.push([title, ...values.map((value) => (Number.isFinite(value) ? figure(value) : value)), ...leads]);
  }
  const alone = (title, value, judged) => rows.push([title, value, ...names.slice(1).map(() => ""), `(${judged})`, ""]);
  const medians = (trial, read) =>
    names.map((name) => {
      const { samples, failure } = trial[name];
      return failure ? "failed" : samples.length ? median(samples.map(read)) : "";
    });
  const faster = (times) => times && ((lead) => lead && verdict(`${times}×`, lead >= times));
  const atMost = (limit) => (_, value) => verdict(`≤ ${whole(limit)}`, value <= limit);

  for (const [key, trial] of Object.entries(trials)) {
    const { elements } = trial.aiti.samples[0] ?? {};
    const title = TIMED[key].title + (elements ? `, ${whole(elements)} elements` : "");
    const judges = TIMED[key].targets.map(faster);
    compared(
      `${title} (ms)`,
      medians(trial, ({ ms }) => ms),
      ...judges,
    );
    if (key === "todo")
      compared(
        `${EVERY_SNAPSHOT} (ms)`,
        medians(trial, (each) => each.withSnapshots.ms),
        ...judges,
      );
    for (const [name, { failure, wrong }] of Object.entries(trial)) {
      if (wrong) notes.push(`${name} gave a wrong result at "${title}" in ${wrong} of its turns, which are left out.`);
      if (failure)
        notes.push(
          `${name} failed at "${title}": ${failure
            .replace(/[\s#]+/g, " ")
            .split(". ")[0]
            .slice(0, 160)}`,
        );
    }
  }
  if (trials.todo) {
    const tokens = ({ texts }) => texts.reduce((sum, text) => sum + tokensIn(text), 0);
    compared("Tokens for the TodoMVC task", medians(trials.todo, tokens), atMost(700));
    compared(
      `${EVERY_SNAPSHOT} (tokens)`,
      medians(trials.todo, (each) => tokens(each.withSnapshots)),
      atMost(700),
    );
  }
  const listTokens = names.map((name) => tokensIn(tools[name]));
  compared("Tokens for `tools/list`", listTokens, atMost(3000));
  alone("Launcher before first use, gzip (KB)", figure(launcherBytes / 1000), atMost(18)(0, launcherBytes / 1000));
  alone("Bridge memory after the run (MiB)", figure(memory.bridge), atMost(40)(0, memory.bridge));
  notes.push(`\`aiti mcp\`, one for each agent, holds another ${figure(memory.relay)} MiB.`);
  if (idle) {
    const { mean, margin, text } = estimate(idle.launcher);
    const judged = Math.abs(mean - 1.02) < margin ? "≤ 2%: too noisy to tell" : verdict("≤ 2%", mean < 1.02);
    alone("Slowdown of a busy app by an idle launcher", text, judged);
    notes.push(`Two series of the busy app without the launcher differed by ${estimate(idle.control).text}.`);
  }
  if (trials.evaluate) {
    const [own, floor] = ["ms", "floor"].map((key) => median(trials.evaluate.aiti.samples.map((each) => each[key])));
    notes.push(`A raw DevTools round trip took ${figure(floor)} ms; aiti's evaluate is ${figure(own / floor)}× that.`);
  }

  const head = ["", ...names, "Lead (target)", "Its browser's lead"];
  const table = [head, head.map((_, column) => (column ? "--:" : "---")), ...rows];
  const machine =
    `${type()}, ${availableParallelism()} cores (${cpus()[0]?.model.trim()}), ${whole(totalmem() / 2 ** 30)} GiB, ` +
    `load average ${loadavg()[1].toFixed(1)}; ${browser}; Node ${process.versions.node}.`;
  const lines = [...table.map((cells) => `| ${cells.join(" | ")} |`), "", ...notes.map((note) => `- ${note}`)];
  return [...lines, "", machine].join("\n");
}
