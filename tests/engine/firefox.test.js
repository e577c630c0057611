import { formCases } from "./library-cases.js";
import { plainCases } from "./plain-cases.js";
import { useFirefox } from "./tabs.js";

const { open, mount } = useFirefox();

plainCases(open);
formCases(mount);
