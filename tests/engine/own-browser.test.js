// The engine's cases in aiti's browser, where the input is real.

import { appHabits } from "./app-habits.js";
import { effectCases } from "./effect-cases.js";
import { fieldCases } from "./field-cases.js";
import { hotReloadCases } from "./hot-reload-cases.js";
import { formCases, longDocumentCases, todoCases, widgetCases } from "./library-cases.js";
import { plainCases } from "./plain-cases.js";
import { reachCases } from "./reach-cases.js";
import { inOwnBrowser } from "./tabs.js";
import { widgetKinds } from "./widget-kinds.js";

const { open, mount, visit, stage } = inOwnBrowser();

plainCases(open);
widgetKinds(open);
appHabits(open);
reachCases(open, stage);
fieldCases(open, stage);
effectCases(open, stage);
formCases(mount);
widgetCases(mount);
todoCases(visit, stage);
longDocumentCases(mount);
hotReloadCases(visit, stage);
