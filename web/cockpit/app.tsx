import { useSignalEffect } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { BrowserButton, BrowserView } from "./browser/tabs.tsx";
import { Cards } from "./cards/queue.tsx";
import { Composer } from "./chat/composer.tsx";
import { Conversation } from "./chat/conversation.tsx";
import { Roster } from "./chat/roster.tsx";
import { Search } from "./chat/search.tsx";
import { Activity } from "./conversation/activity.tsx";
import { AgentControls } from "./conversation/agent-controls.tsx";
import { AgentView } from "./conversation/agent-view.tsx";
import { EarlierConversations, openConversation } from "./conversation/earlier.tsx";
import { SlashCommands } from "./conversation/slash-commands.tsx";
import { t } from "./i18n.ts";
import { PasteAndDrop } from "./images/intake.tsx";
import { Banners } from "./setup/banners.tsx";
import { NoBridge, SignedOut } from "./setup/gate.tsx";
import { Settings } from "./setup/settings.tsx";
import { report, token } from "./state/api.ts";
import { framed, tellLauncher } from "./state/launcher.ts";
import { connection, page, rosterKnown } from "./state/live.ts";
import { ownProject } from "./state/own-page.ts";
import { picking } from "./state/pending.ts";
import { ownConversation } from "./state/project-agent.ts";
import { phase } from "./state/sign-in.ts";
import { showView, view } from "./state/view.ts";
import { TaskPanel } from "./tasks/index.ts";
import { IconButton } from "./ui/icon.tsx";
import { isComposing } from "./ui/keys.ts";

function stepBack(event: KeyboardEvent): void {
  // The launcher's own shortcut, which it cannot hear while this frame has the focus.
  if (framed && event.altKey && event.shiftKey && event.code === "KeyA") {
    event.preventDefault();
    tellLauncher({ type: "aiti_ai_close" });
  }
  if (event.key !== "Escape" || isComposing(event) || event.defaultPrevented) return;
  if (picking.value) picking.value.abort();
  else if (view.value !== "chat") showView("chat");
  else tellLauncher({ type: "aiti_ai_close" });
}

function Header() {
  const project = ownConversation.value?.project;
  const toggle = (name: typeof view.value) => ({
    "aria-pressed": view.value === name,
    onClick: () => showView(view.value === name ? "chat" : name),
  });
  return (
    <header class="header">
      <h1 class="brand">
        <img src="cockpit.svg" alt="" width="24" height="24" />
        aiti
      </h1>
      <Roster />
      <div class="header-tools">
        <BrowserButton />
        {project && (
          <>
            <IconButton
              icon="plus"
              label={t("New conversation")}
              onClick={() => openConversation(project).catch(report)}
            />
            <IconButton icon="history" label={t("Earlier conversations")} {...toggle("earlier")} />
          </>
        )}
        <IconButton icon="search" label={t("Search")} {...toggle("search")} />
        <IconButton icon="settings" label={t("Settings")} {...toggle("settings")} />
      </div>
    </header>
  );
}

function View() {
  const project = ownProject.value;
  if (view.value === "search") return <Search />;
  if (view.value === "browser") return <BrowserView />;
  if (view.value === "settings") return <Settings />;
  if (view.value === "earlier" && project) return <EarlierConversations key={project} project={project} />;
  if (view.value === "agent" && project) return <AgentView project={project} />;
  return <Conversation />;
}

export function App() {
  useEffect(() => {
    addEventListener("keydown", stepBack);
    return () => removeEventListener("keydown", stepBack);
  }, []);
  useSignalEffect(() => {
    if (!ownProject.value && (view.value === "earlier" || view.value === "agent")) showView("chat");
  });
  if (phase.value === "starting") return null;
  if (phase.value === "static") return <NoBridge />;
  if (!token.value) return <SignedOut />;
  // Until the roster is known, Send could not tell who gets the message.
  if (!rosterKnown.value && connection.value !== "lost") return null;
  return (
    <div class={framed ? "cockpit framed" : "cockpit"}>
      <Header />
      <main class="main">
        <Banners />
        <View />
        <Activity />
        {view.value === "chat" && <TaskPanel page={page.value} />}
        <Cards />
        {view.value !== "chat" && <PasteAndDrop />}
        {view.value === "chat" && (
          <>
            <SlashCommands />
            <Composer />
            <AgentControls />
          </>
        )}
      </main>
    </div>
  );
}
