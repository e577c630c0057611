import type { ComponentChildren } from "preact";
import { t } from "../i18n.ts";
import { base, problem } from "../state/api.ts";
import { tellLauncher } from "../state/launcher.ts";
import { connection } from "../state/live.ts";
import { sendIsSlow } from "../state/outbox.ts";
import { otherBridge, pageIsCutOff } from "../state/reachability.ts";
import { decline, endTrial, proposal, trial, tryAiUrl } from "../state/web-agent.ts";
import { GuardedButton } from "../ui/guarded-button.tsx";
import { IconButton } from "../ui/icon.tsx";
import { Sentence } from "../ui/text.tsx";

function Banner({
  look,
  text,
  children,
}: {
  look: "info" | "warning" | "error";
  text: string;
  children?: ComponentChildren;
}) {
  return (
    <div class={`banner ${look}`} role={look === "error" ? "alert" : "status"}>
      <p>
        <Sentence text={text} />
      </p>
      {children}
    </div>
  );
}

function WebAgentBanner() {
  const url = proposal.value;
  if (url) {
    return (
      <Banner look="info" text={t("This page suggests the web agent at `{url}`.", { url })}>
        <button type="button" class="button small" onClick={() => decline(url)}>
          {t("No thanks")}
        </button>
        <GuardedButton key={url} class="button small primary" onClick={() => tryAiUrl(url)}>
          {t("Use it")}
        </GuardedButton>
      </Banner>
    );
  }
  if (!trial.value) return null;
  if (trial.value.state === "probing")
    return <Banner look="info" text={t("Waiting for `{url}` to answer…", trial.value)} />;
  return (
    <Banner
      look="warning"
      text={t("`{url}` did not answer as an aiti agent within 10 seconds. The address was not saved.", trial.value)}
    >
      <button type="button" class="button small" onClick={endTrial}>
        {t("Back to onboarding")}
      </button>
    </Banner>
  );
}

function CutOffBanner() {
  const address = otherBridge.value;
  if (!address) {
    const text = t(
      "This page cannot reach the bridge. Allow it in the page's `connect-src`, or use the extension: `aiti setup extension`.",
    );
    return <Banner look="warning" text={text} />;
  }
  const comeBack = () => tellLauncher({ type: "aiti_ai_set_bridge", payload: { url: base } });
  return (
    <Banner look="warning" text={t("This page uses the bridge at `{address}`, which does not answer.", { address })}>
      <button type="button" class="button small" onClick={comeBack}>
        {t("Use {address}", { address: new URL(base).host })}
      </button>
    </Banner>
  );
}

export function Banners() {
  const dismiss = () => {
    problem.value = null;
  };
  return (
    <>
      {connection.value === "lost" && (
        <Banner look="warning" text={t("The bridge is away. Reconnecting; your draft is kept.")} />
      )}
      {connection.value === "open" && pageIsCutOff.value && <CutOffBanner />}
      {sendIsSlow.value && <Banner look="info" text={t("Still sending…")} />}
      <WebAgentBanner />
      {problem.value && (
        <Banner look="error" text={problem.value}>
          <IconButton icon="close" label={t("Dismiss")} onClick={dismiss} />
        </Banner>
      )}
    </>
  );
}
