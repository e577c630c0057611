import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { chosenLanguage, t } from "../i18n.ts";
import { report } from "../state/api.ts";
import { framed, tellLauncher } from "../state/launcher.ts";
import { showView, theme } from "../state/view.ts";
import { allowResetToForgetAgent, switchToCockpit } from "../state/web-agent.ts";
import { Grants, SignIns } from "./access.tsx";
import { AiAddress, BridgeAddress } from "./addresses.tsx";
import { InboxPrompt, Snippets } from "./snippets.tsx";

function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="group">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function Preference<Value extends string>({
  label,
  state,
  options,
}: {
  label: string;
  state: Signal<Value>;
  options: Record<Value, string>;
}) {
  const choose = (event: { currentTarget: HTMLSelectElement }) => {
    state.value = event.currentTarget.value as Value;
  };
  return (
    <label class="setting">
      <span>{label}</span>
      <select class="field" value={state.value} onChange={choose}>
        {Object.entries<string>(options).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function Notifications() {
  const permission = useSignal(Notification.permission);
  const ask = async () => {
    permission.value = await Notification.requestPermission();
  };
  const state = () => {
    if (permission.value === "granted") return <span class="muted">{t("On")}</span>;
    // Browsers take this request from a top-level page only.
    if (framed) return <span class="muted">{t("Turn on in a separate window")}</span>;
    if (permission.value === "denied") return <span class="muted">{t("Blocked in the browser")}</span>;
    return (
      <button type="button" class="button small" onClick={ask}>
        {t("Turn on")}
      </button>
    );
  };
  return (
    <div class="setting">
      <span>{t("Notifications")}</span>
      {state()}
    </div>
  );
}

async function reset(): Promise<void> {
  allowResetToForgetAgent();
  // A bridge that is down must not hold the page. It forgets its web agent when it is back.
  await switchToCockpit().catch(report);
  tellLauncher({ type: "aiti_ai_reset" });
}

export function Settings() {
  return (
    <div class="scroller">
      <div class="column settings">
        <div class="setting">
          <h2>{t("Settings")}</h2>
          <button type="button" class="button small" onClick={() => showView("chat")}>
            {t("Done")}
          </button>
        </div>
        <Group title={t("Addresses")}>
          <BridgeAddress />
          <AiAddress />
        </Group>
        <Group title={t("Connect an agent")}>
          <Snippets />
          <InboxPrompt />
        </Group>
        <Group title={t("Grants")}>
          <Grants />
        </Group>
        <Group title={t("Signed-in browsers")}>
          <SignIns />
        </Group>
        <Group title={t("Preferences")}>
          <Preference
            label={t("Language")}
            state={chosenLanguage}
            options={{ auto: t("Automatic"), en: "English", zh: "中文" }}
          />
          <Preference
            label={t("Theme")}
            state={theme}
            options={{ auto: t("Automatic"), light: t("Light"), dark: t("Dark") }}
          />
          {"Notification" in window && <Notifications />}
          {framed && (
            <div class="setting">
              <span>{t("Window position and both addresses")}</span>
              <button type="button" class="button small" onClick={reset}>
                {t("Reset")}
              </button>
            </div>
          )}
        </Group>
      </div>
    </div>
  );
}
