import { afterAll } from "vitest";
import { cleanUp } from "./bridge.js";

// Registered first, so it runs after each file's own hooks.
afterAll(cleanUp);
