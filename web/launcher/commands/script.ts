// Runs an agent's code in a window: by `eval`, or where the page's policy forbids that, in a script with its nonce
// or through aiti's browser.

import type { Host, OwnBrowser } from "../host.ts";

type View = typeof window;
interface Policies {
  createPolicy(name: string, rules: { createScript(code: string): string }): { createScript(code: string): string };
}
interface Means {
  canEval: boolean;
  /** Marks code for a page that requires Trusted Types. */
  trust(code: string): string;
}

/** `wrapped`: the code used a top-level `await`, so `value` is the promise of its result. */
export interface Evaluation {
  value: unknown;
  wrapped: boolean;
}

const PARSED = "parsed";
/** Without a semicolon, a line that begins with an operator or a bracket may go on from the one before. */
const STATEMENT_BREAK = /;|\n(?=[ \t]*[\w$"'])/g;
/** A function that is declared last has to stay a declaration, for the code above it. */
const DECLARATION = /^(\s|\/\/.*\n)*(async\s+)?function\b/;
const TRIED_BREAKS = 20;
const known = new WeakMap<Document, Means>();

function meansOf(view: View): Means {
  const works = (trust: Means["trust"]) => {
    try {
      return view.eval(trust("1")) === 1;
    } catch {
      return false;
    }
  };
  let trust = (code: string) => code;
  if (works(trust)) return { canEval: true, trust };
  try {
    const policy = (Reflect.get(view, "trustedTypes") as Policies).createPolicy("aiti", { createScript: trust });
    trust = (code) => policy.createScript(code);
  } catch {
    return { canEval: false, trust };
  }
  return { canEval: works(trust), trust };
}

/** The code as functions, from the reading that returns most. Only the first that parses is run. */
export function readings(code: string, wrapped: boolean): string[] {
  const asFunction = (body: string) => `(${wrapped ? "async " : ""}()=>{${body}\n})`;
  const whole = code.replace(/[\s;]+$/, "");
  const lastBreaks = [...whole.matchAll(STATEMENT_BREAK)].slice(-TRIED_BREAKS).reverse();
  const returningLast = lastBreaks.flatMap(({ index }) => {
    const [head, last] = [whole.slice(0, index + 1), whole.slice(index + 1)];
    if (DECLARATION.test(last)) return [];
    // The head must also parse alone, or the `return` could become the body of its loop.
    return `(${asFunction(head)},${asFunction(`${head}return (${last}\n)`)})`;
  });
  return [asFunction(`return (${whole}\n)`), ...returningLast, asFunction(code)];
}

function byEval(view: View, { trust }: Means, code: string, wrapped: boolean): Evaluation {
  const parses = (source: string) => {
    try {
      view.eval(trust(`throw "${PARSED}";${source}`));
    } catch (thrown) {
      return thrown === PARSED;
    }
  };
  // Only a function may hold `await` or `return`, and a leading brace is more often an object than a block.
  const asFunction = /^\s*\{[^;]*\}\s*$/.test(code) || (/\b(await|return)\b/.test(code) && !parses(code));
  const reading = asFunction && readings(code, wrapped).find(parses);
  return reading ? { value: view.eval(trust(reading))(), wrapped } : { value: view.eval(trust(code)), wrapped: false };
}

function byNonce(view: View, { trust }: Means, code: string, wrapped: boolean, host: Host): Evaluation {
  // The browser extension has no tag. It takes the site's nonce, or tries whether inline scripts are allowed.
  const nonce = (host.script ?? view.document.querySelector<HTMLScriptElement>("script[nonce]"))?.nonce ?? "";
  let compiled: (() => unknown) | undefined;
  let syntaxError: unknown;
  // A reading that does not parse is no error of the app's.
  const stop = host.intercept((event) => {
    if (event.type !== "error") return;
    syntaxError = (event as ErrorEvent).error;
    event.preventDefault();
    event.stopImmediatePropagation();
  });
  try {
    for (const reading of nonce || !host.script ? readings(code, wrapped) : []) {
      const script = Object.assign(view.document.createElement("script"), { nonce });
      script.text = trust(`document.currentScript.compiled=${reading}`);
      view.document.documentElement.append(script);
      script.remove();
      compiled = Reflect.get(script, "compiled");
      if (compiled) break;
    }
  } catch {
    // Trusted Types refused the script; the error below covers it.
  } finally {
    stop();
  }
  if (compiled) return { value: compiled(), wrapped };
  if (syntaxError) throw syntaxError;
  throw new Forbidden(
    "The page's Content-Security-Policy forbids evaluation. In development, add 'unsafe-eval' to script-src or give " +
      "the launcher's tag the page's nonce (and add aiti to trusted-types, if set). page_snapshot, page_act and the " +
      "DOM commands work without it.",
  );
}

async function byBrowser({ compile }: OwnBrowser, code: string, wrapped: boolean): Promise<Evaluation> {
  let failure: unknown;
  for (const reading of readings(code, wrapped)) {
    const compiled = await compile(reading).catch((error) => {
      failure = error;
    });
    if (compiled) return { value: compiled(), wrapped };
  }
  throw failure;
}

export class Forbidden extends Error {}

export function runScript(view: View, code: string, host: Host): Evaluation | Promise<Evaluation> {
  const means = known.get(view.document) ?? meansOf(view);
  known.set(view.document, means);
  const wrapped = /\bawait\b/.test(code);
  if (means.canEval) return byEval(view, means, code, wrapped);
  return host.browser && view === window
    ? byBrowser(host.browser, code, wrapped)
    : byNonce(view, means, code, wrapped, host);
}
