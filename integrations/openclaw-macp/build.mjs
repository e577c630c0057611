import { buildPlugin } from "../openclaw/build.mjs";

export default (tools) => buildPlugin(tools, "openclaw-macp");
