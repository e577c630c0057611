import { formCases, widgetCases } from "./library-cases.js";
import { plainCases } from "./plain-cases.js";
import { inFirefox } from "./tabs.js";
import { widgetKinds } from "./widget-kinds.js";

const { open, mount } = inFirefox();

plainCases(open);
widgetKinds(open);
formCases(mount);
widgetCases(mount);
