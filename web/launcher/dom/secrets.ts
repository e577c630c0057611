// The core's registry of secrets, for code that has no `Host` at hand. Importing the core's module would bundle a
// second registry, which would know nothing of what happened before this part loaded.

import { NAME } from "../core/secret-patterns.ts";
import type { Host } from "../host.ts";

export const MASK = "••••••";

const coreMask = (): Host["mask"] => Reflect.get(window, "__dbgLauncherInstalled").host.mask;

export const isSecret = (element: Element) => coreMask().isSecret(element);

export const maskStart = (text: string, length: number) => coreMask().start(text, length);

const secretAttribute = new RegExp(`(?:${NAME}|nonce)$`, "i");

export function maskedAttribute(element: Element, { name, value }: Attr, host: Host): string {
  const holdsValue = name === "value" || name === "content";
  const secret =
    secretAttribute.test(name) ||
    (holdsValue && (isSecret(element) || secretAttribute.test(element.getAttribute("name") ?? "")));
  return secret && value ? MASK : host.mask.text(value);
}
