import { useEffect } from "preact/hooks";
import { Cards } from "./cards/queue.tsx";
import { Composer } from "./chat/composer.tsx";
import { Conversation } from "./chat/conversation.tsx";
import { Roster } from "./chat/roster.tsx";
import { Search } from "./chat/search.tsx";
import { t } from "./i18n.ts";
import { Banners } from "./setup/banners.tsx";
import { NoBridge, SignedOut } from "./setup/gate.tsx";
import { Settings } from "./setup/settings.tsx";
import { token } from "./state/api.ts";
import { framed, tellLauncher } from "./state/launcher.ts";
import { connection, page, rosterKnown } from "./state/live.ts";
import { picking } from "./state/pending.ts";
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
  const toggle = (name: "search" | "settings") => ({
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
        <IconButton icon="search" label={t("Search")} {...toggle("search")} />
        <IconButton icon="settings" label={t("Settings")} {...toggle("settings")} />
      </div>
    </header>
  );
}

export function App() {
  useEffect(() => {
    addEventListener("keydown", stepBack);
    return () => removeEventListener("keydown", stepBack);
  }, []);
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
        {view.value === "chat" && <Conversation />}
        {view.value === "search" && <Search />}
        {view.value === "settings" && <Settings />}
        {view.value === "chat" && <TaskPanel page={page.value} />}
        <Cards />
        {view.value === "chat" && <Composer />}
      </main>
    </div>
  );
}
