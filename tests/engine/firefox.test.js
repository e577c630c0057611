import { formCases } from "./library-cases.js";
import { plainCases } from "./plain-cases.js";
import { inFirefox } from "./tabs.js";

const { open, mount } = inFirefox();

plainCases(open);
formCases(mount);
