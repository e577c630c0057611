// Components and stores as lines of a report. Each line begins with the path that gets more of it.

import { clip, count } from "../../dom/text.ts";
import { parentOf } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { sizeOf, tokensIn } from "../budget.ts";
import type { Fields } from "./fields.ts";
import type { Owners } from "./owners.ts";
import { Printer } from "./print.ts";
import { reactOwners } from "./react.ts";
import { svelteOwners } from "./svelte.ts";
import { vueOwners } from "./vue.ts";

interface Row {
  path: string;
  remark?: string;
  value: unknown;
}

const NAMED_COMPONENTS = 12;
/** A row with fewer tokens than this would show nothing of its value. */
const SHORTEST_ROW = 35;
/** For the last lines, which say what was left out. */
const ENDING_TOKENS = 45;
/** The nearest component and the stores get this many times the room of an outer component. */
const NEAR_WEIGHT = 5;
const WITHHELD =
  'Props, state and stores of a page that is not on loopback need the human\'s grant of control. path "state" asks for it.';

/** An element of raw HTML, or of another library, belongs to the components of the nearest one that has any. */
export function ownersOf(element: Element): Owners | undefined {
  for (let outer: Element | null = element; outer; outer = parentOf(outer)) {
    const owners = reactOwners(outer) ?? svelteOwners(outer) ?? vueOwners(outer);
    if (owners) return owners;
  }
}

/** Two things of one name become `Row` and `Row#2`. */
function namer(): (name: string) => string {
  const uses = new Map([
    ["css", 1],
    ["state", 1],
  ]);
  return (given) => {
    const name = clip(given, 60).replace(/[.\s[\]]/g, "_");
    uses.set(name, (uses.get(name) ?? 0) + 1);
    return uses.get(name) === 1 ? name : `${name}#${uses.get(name)}`;
  };
}

export class StateReport {
  private components: Row[];
  private stores: Row[];

  constructor(
    private owners: Owners,
    private host: Host,
  ) {
    const name = namer();
    this.components = owners.components.map(({ name: own, remark, parts }) => {
      const value = Object.fromEntries(Object.entries(parts).filter(([, part]) => part !== undefined));
      return { path: name(own), remark, value };
    });
    const stores = new Map(owners.stores.map((store) => [store.identity, store]));
    this.stores = [...stores.values()].map((store) => ({
      path: name(store.name),
      remark: store.library,
      value: store.state,
    }));
  }

  heading(): string[] {
    const { framework, limit } = this.owners;
    const names = this.components
      .slice(0, NAMED_COMPONENTS)
      .map(({ path, remark }) => (remark ? `${path} (${remark})` : path));
    const more = this.components.length > names.length ? ` < … ${this.components.length - names.length} more` : "";
    return [
      `components (${framework}, innermost first): ${names.join(" < ") || "none"}${more}`,
      ...(limit ? [`  ${limit}`] : []),
    ];
  }

  withheld(): string[] {
    return [...this.heading(), `  ${WITHHELD}`];
  }

  /** `author` is the app's component that wrote the element. Of a library's inside it, only the one that it used counts. */
  all(room: number, author?: string): string[] {
    const used = Math.max(0, this.owners.components.findIndex(({ name }) => name === author) - 1);
    const [nearest = [], ...outer] = this.components.slice(used).map(partsOf);
    const parts = [nearest, ...outer].flat();
    const heading = this.heading();
    let left = room - sizeOf(heading) - ENDING_TOKENS;
    const wanted = [...nearest, ...this.stores, ...outer.flat()];
    const rows = wanted.slice(0, Math.max(1, Math.floor(left / SHORTEST_ROW)));
    const printer = this.printer();
    const lines = new Map<Row, string>();
    const cut: Row[] = [];
    const print = (row: Row, share: number) =>
      printer.print({ value: row.value, isSecret: false }, share - sizeOf([labelOf(row)]));
    const near = new Set([...nearest, ...this.stores, ...(used ? (outer[0] ?? []) : [])]);
    const weightOf = (row: Row) => (near.has(row) ? NEAR_WEIGHT : 1);
    let weights = rows.reduce((sum, row) => sum + weightOf(row), 0);
    const shareOf = (row: Row) => (left * weightOf(row)) / weights;
    // The short rows go first, and then the far ones. Each leaves what it does not need to those after it.
    const turns = new Map(rows.map((row) => [row, print(row, shareOf(row)).isCut ? weightOf(row) : 0]));
    for (const row of rows.toSorted((one, other) => Number(turns.get(one)) - Number(turns.get(other)))) {
      const { text, isCut } = print(row, shareOf(row));
      weights -= weightOf(row);
      lines.set(row, labelOf(row) + text);
      left -= sizeOf([labelOf(row) + text]);
      if (isCut) cut.push(row);
    }
    const linesOf = (group: Row[]) => group.flatMap((row) => lines.get(row) ?? []);
    const [omitted, stores] = [wanted.slice(rows.length), linesOf(this.stores)];
    const example = (wanted.find((row) => cut.includes(row)) ?? omitted[0])?.path;
    const leftOut = omitted.length
      ? `${count(omitted.length, "row")} left out, from ${omitted[0]?.path}`
      : "values were cut";
    return [
      ...heading,
      ...linesOf(parts),
      ...(stores.length ? ["stores:", ...stores] : []),
      ...(example ? [`  … ${leftOut}. path "${example}", or one into it, gives more; so does maxTokens.`] : []),
    ];
  }

  /** `Cart.props.items.3`, also as `Cart.props.items[3]`. */
  at(path: string, room: number): string[] {
    const roots = [...this.components, ...this.stores];
    const [name = "", ...keys] = path.split(".");
    const indexed = path.replace(/\[["']?([^\]"']*)["']?\]/g, ".$1").split(".");
    const root = roots.find((row) => row.path === indexed[0]);
    if (!root) {
      const known = roots.slice(0, 40).map((row) => row.path);
      throw new Error(
        `This element has no "${clip(name, 60)}". A path begins with one of: ${["css", "state", ...known].join(", ")}.`,
      );
    }
    const printer = this.printer();
    // Svelte's names for signals have brackets of their own.
    const isLiteral = this.owners.framework === "Svelte" && keys[0] === "state";
    const reached = printer.follow(
      { value: root.value, isSecret: false },
      isLiteral ? keys : indexed.slice(1),
      root.path,
    );
    const { text, isCut } = printer.print(reached, room - tokensIn(path) - ENDING_TOKENS);
    return [`${path} = ${text}`, ...(isCut ? ["… It was cut. A longer path, or more maxTokens, gives the rest."] : [])];
  }

  private printer() {
    return new Printer(
      this.host,
      [...this.stores, ...this.components].map(({ value }) => value),
    );
  }
}

const partsOf = ({ path, value }: Row): Row[] =>
  Object.entries(value as Fields).map(([part, held]) => ({ path: `${path}.${part}`, value: held }));

const labelOf = ({ path, remark }: Row) => `  ${path}${remark ? ` (${remark})` : ""}: `;
