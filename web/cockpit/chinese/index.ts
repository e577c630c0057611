import { cards } from "./cards.ts";
import { chat } from "./chat.ts";
import { refusals } from "./refusals.ts";
import { setup } from "./setup.ts";

export const chinese = { ...chat, ...cards, ...setup, ...refusals };
