import { attempt } from "../core/natives.ts";

/** In the order of the cascade. */
export const sheetsOf = (root: DocumentOrShadowRoot) => [...root.styleSheets, ...root.adoptedStyleSheets];

/** Nothing for a sheet of another origin that was loaded without CORS. */
export const rulesOf = (sheet: CSSStyleSheet) => attempt(() => [...sheet.cssRules]);
