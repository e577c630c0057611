import { baseOf, httpUrl, probe } from "../bridge-client.ts";
import { t } from "../i18n.ts";
import { base, report } from "../state/api.ts";
import { boot, framed, tellLauncher } from "../state/launcher.ts";
import { bridgeIsDown, isThisBridge, otherBridge } from "../state/reachability.ts";
import { phase } from "../state/sign-in.ts";
import { allowResetToForgetAgent, savedAiUrl, switchToCockpit, tryAiUrl } from "../state/web-agent.ts";
import { LineForm } from "./line-form.tsx";

const notAnAddress = () => new Error(t("That is not an http or https address."));

/** Another bridge is used through its own cockpit, so this one's token never leaves for it. */
async function switchBridge(typed: string): Promise<string> {
  const other = baseOf(typed);
  if (!other) throw notAnAddress();
  const health = await probe(other);
  if (!health) {
    throw new Error(
      t(
        "No bridge answers at {address}. Start one with `aiti serve`. If it runs and the browser blocks it from this site, use the extension: `aiti setup extension`.",
        { address: other },
      ),
    );
  }
  const connected = t("Connected: aiti {version}", { version: health.version });
  if (other === baseOf(base) && !otherBridge.value) {
    if (phase.value === "static") location.reload();
  } else if (boot.value) {
    if (!isThisBridge(other)) allowResetToForgetAgent();
    tellLauncher({ type: "aiti_ai_set_bridge", payload: { url: other } });
  } else location.assign(`${other}/cockpit.html`);
  return connected;
}

export function BridgeAddress() {
  const initial =
    phase.value === "static" ? "http://127.0.0.1:8777" : (otherBridge.value ?? base.replace(/\/aiti$/, ""));
  return (
    <LineForm
      label={t("Bridge address")}
      action={t("Connect")}
      initial={initial}
      placeholder="http://127.0.0.1:8777"
      submit={switchBridge}
      successEnded={bridgeIsDown.value}
    />
  );
}

async function openWebAgent(typed: string): Promise<undefined> {
  const url = httpUrl(typed);
  if (!url) throw notAnAddress();
  tryAiUrl(url.href);
}

export function AiAddress() {
  const saved = savedAiUrl.value;
  const back = saved && (
    <button type="button" class="link" onClick={() => switchToCockpit().catch(report)}>
      {t("Switch to cockpit")}
    </button>
  );
  if (!framed) {
    return (
      <div class="line-form">
        <b>{t("AI server address")}</b>
        <p class="muted">{saved ?? t("A web agent opens in the window over your app. Set its address there.")}</p>
        {back}
      </div>
    );
  }
  return (
    <LineForm
      key={saved}
      label={t("AI server address")}
      action={t("Open")}
      initial={saved ?? ""}
      placeholder="http://localhost:3000"
      submit={openWebAgent}
    >
      <p class="muted">{t("An agent with a web page of its own, shown in this window.")}</p>
      {back}
    </LineForm>
  );
}
