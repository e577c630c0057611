import { appHabits } from "./app-habits.js";
import { hotReloadCases } from "./hot-reload-cases.js";
import { formCases, longDocumentCases, todoCases, widgetCases } from "./library-cases.js";
import { plainCases } from "./plain-cases.js";
import { inChromium } from "./tabs.js";
import { widgetKinds } from "./widget-kinds.js";

const { open, mount, visit, stage } = inChromium();

plainCases(open);
widgetKinds(open);
appHabits(open);
formCases(mount);
widgetCases(mount);
todoCases(visit, stage);
longDocumentCases(mount);
hotReloadCases(visit, stage);
