// Wrapping the browser's functions. Unlike natives.ts, this takes nothing from the page as it loads.

/** For what a page may forbid or break: storage, other frames, the app's own objects. */
export function attempt<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch {
    return undefined;
  }
}

/** Replaces a function or a class with a proxy, which keeps its name, its length and its look of native code. */
export function intercept<Owner extends object, Args extends unknown[]>(
  owner: Owner,
  name: keyof Owner,
  around: (proceed: () => unknown, args: Args, self: unknown) => unknown,
): void {
  attempt(() => {
    owner[name] = new Proxy(owner[name] as Owner[keyof Owner] & (() => unknown), {
      apply: (original, self, args) => around(() => Reflect.apply(original, self, args), args as Args, self),
      construct: (original, args, kind) =>
        around(() => Reflect.construct(original, args, kind), args as Args, kind) as object,
    });
  });
}
