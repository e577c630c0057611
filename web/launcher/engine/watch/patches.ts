// biome-ignore lint/suspicious/noExplicitAny: wrappers pass on whatever the page gives them
type Method = (this: any, ...args: any[]) => any;

/** For each patch that has been undone, what it wrapped. Calls overlap, so one may be undone beneath another. */
const undone = new WeakMap<object, object>();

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
    this.replace(methods, key, original, patch);
  }

  private replace(owner: object, key: string, original: object, patch: object): void {
    if (!Reflect.set(owner, key, patch)) return;
    this.onRestore(() => {
      undone.set(patch, original);
      if (Reflect.get(owner, key) !== patch) return;
      let beneath = original;
      for (let next = undone.get(beneath); next; next = undone.get(beneath)) beneath = next;
      Reflect.set(owner, key, beneath);
    });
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
    this.replace(owner, key, original, patch);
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
