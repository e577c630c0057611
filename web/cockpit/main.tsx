import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./app.tsx";
import { language } from "./i18n.ts";
import { token } from "./state/api.ts";
import { callAttention } from "./state/attention.ts";
import { announcePresence } from "./state/camera.ts";
import { followConversation } from "./state/conversation.ts";
import { holdDraftToItsPage, shareDraft } from "./state/draft.ts";
import { boot, greetLauncher, tellLauncher } from "./state/launcher.ts";
import { followBridge } from "./state/live.ts";
import { flushOutbox, keepOutboxOnClose } from "./state/outbox.ts";
import { rememberOwnPage } from "./state/own-page.ts";
import { followPending } from "./state/pending.ts";
import { showPinsOnPage } from "./state/pins.ts";
import { forgetOldPages } from "./state/pop-out.ts";
import { followProjectAgents } from "./state/project-agent.ts";
import { followRoutes, shareRecipient } from "./state/recipient.ts";
import { phase, signIn } from "./state/sign-in.ts";
import { followTurns } from "./state/turns.ts";
import { theme } from "./state/view.ts";
import { followTrials } from "./state/web-agent.ts";

effect(() => {
  document.documentElement.lang = language.value === "zh" ? "zh-CN" : "en";
  document.documentElement.dataset.theme = theme.value;
  if (boot.value) tellLauncher({ type: "aiti_ai_look", payload: { theme: theme.value, language: language.value } });
});
greetLauncher();
render(<App />, document.body);

await signIn();
if (phase.value === "ready") {
  followBridge();
  followRoutes();
  followProjectAgents();
  followTurns();
  rememberOwnPage();
  forgetOldPages();
  shareDraft();
  holdDraftToItsPage();
  shareRecipient();
  keepOutboxOnClose();
  followConversation();
  followPending();
  showPinsOnPage();
  followTrials();
  announcePresence();
  callAttention();
  if (token.value) flushOutbox();
}
