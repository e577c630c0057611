// Svelte's components. Their state lives in closures, so it is found through the effects that read it.

import { withoutSpaces } from "../../dom/text.ts";
import { stem } from "../../sources/origin.ts";
import { type Fields, own, returnedBy, Unread } from "./fields.ts";
import type { Component, Owners } from "./owners.ts";

interface Signal {
  v: unknown;
  f: number;
  label?: string;
  /** What computes a derived value. */
  fn?: () => unknown;
  deps?: Signal[] | null;
}

interface Effect {
  ctx: Context | null;
  deps: Signal[] | null;
  first: Effect | null;
  next: Effect | null;
}

interface Context {
  p: Context | null;
  /** The props. */
  s: Fields;
  /** The effect in which the component was made. */
  r: Effect | null;
  function?: object;
}

interface Meta {
  loc?: { file: string };
  component?: Context | null;
}

const MOST_EFFECTS = 20_000;
/** The compiler's getters for a prop that is a signal, or a store's value. */
const SIGNAL_READ = /^(?:\$\.get\(([\w$]+)\)|(\$[\w$]+)\(\))$/;

/** Reading a derived value runs its code, and reading a store subscribes to it, unless an effect has done so already. */
function isSafeToRead(context: Context, code: string): boolean {
  const [, signal, store] = SIGNAL_READ.exec(code) ?? [];
  if (!signal && !store) return /^[\w$]+$/.test(code);
  let around = "";
  for (let outer = context.p; outer; outer = outer.p) around += withoutSpaces(codeOf(outer));
  const isDerived = [`${signal}=$.derived`, `${signal}=$.tag($.derived`].some((start) => around.includes(start));
  if (signal && !isDerived) return true;
  const isIt = ({ label, fn }: Signal) =>
    label === (signal ?? store) || around.includes(`${signal}=$.derived(${withoutSpaces(String(fn))})`);
  return [...signalsReadBy(context, isWithin)].some(isIt);
}

/** A prop is a getter around the expression in the parent's markup. One that could reach the app's code is not run. */
function propOf(context: Context, key: string): unknown {
  const { get, value } = Object.getOwnPropertyDescriptor(context.s, key) ?? {};
  if (!get) return value;
  const code = returnedBy(get) ?? "";
  const passedOn = /^\$\$props\.([\w$]+)$/.exec(code)?.[1];
  if (passedOn && context.p && Object.hasOwn(context.p.s, passedOn)) return propOf(context.p, passedOn);
  if (isSafeToRead(context, code)) return get.call(context.s);
  if (/^\$\.get\(\$\d+\)$/.test(code)) return new Unread("not evaluated");
  return new Unread(
    code
      ? `= ${code
          .replace(/\$\.get\(([\w$]+)\)/g, "$1")
          .replace(/^(\$\w+)\(\)$/, "$1")
          .replaceAll("$$props.", "")}`
      : "getter",
  );
}

function propsOf(context: Context): Fields | undefined {
  const keys = Object.keys(context.s).filter((key) => !key.startsWith("$$"));
  return keys.length ? Object.fromEntries(keys.map((key) => [key, propOf(context, key)])) : undefined;
}

function signalsReadBy(context: Context, counts: (inner: Context | null, outer: Context) => boolean): Set<Signal> {
  const signals = new Set<Signal>();
  const waiting = context.r ? [context.r] : [];
  for (let visited = 0; waiting.length && visited < MOST_EFFECTS; visited++) {
    const effect = waiting.pop() as Effect;
    for (const signal of (counts(effect.ctx, context) && effect.deps) || []) signals.add(signal);
    for (let child = effect.first; child; child = child.next) if (counts(child.ctx, context)) waiting.push(child);
  }
  for (const signal of signals) for (const source of signal.deps ?? []) signals.add(source);
  return signals;
}

const isWithin = (inner: Context | null, outer: Context): boolean =>
  !!inner && (inner === outer || isWithin(inner.p, outer));

function symbolField(holder: object | undefined, name: string): unknown {
  const key = Object.getOwnPropertySymbols(holder ?? {}).find(({ description }) => description === name);
  return key && own(holder, key);
}

/** The compiled component, which hot reloading wraps. */
function codeOf({ function: component }: Context): string {
  const hot = symbolField(component, "hmr") as { current?: Signal } | undefined;
  return String(hot?.current?.v ?? component);
}

/** The compiler passes a variable's name along with its signal. The label of a field begins with that name. */
const declares = (code: string, label: string) => code.includes(`, '${/^[^.[]*/.exec(label)?.[0]}')`);

function valuesOf(signals: Signal[]): Fields | undefined {
  // Several instances of a component have signals of one name, and none of them is this component's for certain.
  const certain = [...Map.groupBy(signals, ({ label }) => label)].filter(([, alike]) => alike.length === 1);
  return certain.length ? Object.fromEntries(certain.map(([label, [signal]]) => [label, signal?.v])) : undefined;
}

function componentOf(context: Context): Component {
  const code = codeOf(context);
  const isNamed = ({ label, v }: Signal) => !!label && !label.includes(" ") && typeof v !== "symbol";
  const isOwn = ({ label = "" }: Signal) => declares(code, label);
  // What a component passes on as a prop is read by the effects of the one that takes it.
  const state = [...signalsReadBy(context, isWithin)].filter((signal) => isNamed(signal) && isOwn(signal));
  const reads = [...signalsReadBy(context, Object.is)].filter((signal) => isNamed(signal) && !isOwn(signal));
  const name = stem(String(symbolField(context.function, "filename") ?? "Anonymous"));
  return { name, parts: { props: propsOf(context), state: valuesOf(state), reads: valuesOf(reads) } };
}

export function svelteOwners(element: Element): Owners | undefined {
  const meta = own(element, "__svelte_meta") as Meta | undefined;
  if (!meta?.loc) return undefined;
  const components: Component[] = [];
  for (let context = meta.component; context; context = context.p)
    if (context.function) components.push(componentOf(context));
  if (components.length) return { framework: "Svelte", components, stores: [] };
  const limit =
    "This version of Svelte does not tie an element to its component's props and state, so they are unknown.";
  return { framework: "Svelte", components: [{ name: stem(meta.loc.file), parts: {} }], stores: [], limit };
}
