// biome-ignore lint/suspicious/noExplicitAny: wrappers pass on whatever the page gives them
type Method = (this: any, ...args: any[]) => any;

/** Wraps built-in methods for a while. The page may wrap them again, or keep a wrapper, so each can go inert. */
export class Patches {
  private undo: (() => void)[] = [];
  private active = true;

  wrap(owner: object | undefined, key: string, wrapper: (original: Method) => Method): void {
    const methods = owner as Record<string, Method> | undefined;
    const original = methods?.[key];
    if (!methods || typeof original !== "function") return;
    const wrapped = wrapper(original);
    const patch = new Proxy(original, {
      apply: (_, self, args) => Reflect.apply(this.active ? wrapped : original, self, args),
    });
    if (Reflect.set(methods, key, patch))
      this.onRestore(() => methods[key] === patch && Reflect.set(methods, key, original));
  }

  /** Calls `seen` after each call of a method. */
  // biome-ignore lint/suspicious/noExplicitAny: as above
  after(owner: object | undefined, key: string, seen: (result: any, self: any, args: unknown[]) => void): void {
    this.wrap(owner, key, (original) => {
      return function (...args) {
        const result = original.apply(this, args);
        seen(result, this, args);
        return result;
      };
    });
  }

  /** Calls `seen` with each new instance of a class. */
  afterNew(owner: object, key: string, seen: (instance: EventTarget) => void): void {
    const original = Reflect.get(owner, key);
    const patch = new Proxy(original, {
      construct: (_, args, kind): object => {
        const instance: EventTarget = Reflect.construct(original, args, kind === patch ? original : kind);
        if (this.active) seen(instance);
        return instance;
      },
    });
    Reflect.set(owner, key, patch);
    this.onRestore(() => Reflect.get(owner, key) === patch && Reflect.set(owner, key, original));
  }

  listen<Heard extends Event>(target: EventTarget | undefined, type: string, listener: (event: Heard) => void): void {
    target?.addEventListener(type, listener as EventListener, true);
    this.onRestore(() => target?.removeEventListener(type, listener as EventListener, true));
  }

  onRestore(undo: () => void): void {
    this.undo.push(undo);
  }

  restore(): void {
    this.active = false;
    for (const undo of this.undo.splice(0).reverse()) {
      try {
        undo();
      } catch {
        // A frame that went to another origin took its patches with it.
      }
    }
  }
}
