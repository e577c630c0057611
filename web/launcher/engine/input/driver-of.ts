import type { Host } from "../../host.ts";
import type { InputDriver } from "./driver.ts";
import { scripted } from "./scripted/index.ts";
import { trusted } from "./trusted/index.ts";

export const driverOf = ({ browser, mask }: Host): InputDriver => (browser ? trusted(browser, mask) : scripted);
