import { cards } from "./cards.ts";
import { chat } from "./chat.ts";
import { conversation } from "./conversation.ts";
import { refusals } from "./refusals.ts";
import { setup } from "./setup.ts";

export const chinese = { ...chat, ...conversation, ...cards, ...setup, ...refusals };
