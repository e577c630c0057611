// What stands in for the cockpit until it has a bridge and a token.

import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { t } from "../i18n.ts";
import { pair, pairingCode, signInProblem } from "../state/sign-in.ts";
import { Snippet } from "../ui/copy.tsx";
import { Sentence } from "../ui/text.tsx";
import { BridgeAddress } from "./addresses.tsx";

function Gate({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <main class="gate">
      <img src="cockpit.svg" alt="" width="44" height="44" />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

export function SignedOut() {
  useEffect(() => {
    const signedIn = new AbortController();
    pair(signedIn.signal);
    return () => {
      signedIn.abort();
      signInProblem.value = null;
    };
  }, []);
  const code = pairingCode.value;
  return (
    <Gate title={t("Sign in to aiti")}>
      {signInProblem.value && (
        <p class="danger" role="alert">
          <Sentence text={signInProblem.value} />
        </p>
      )}
      <p class="muted">{t("What you write here is an order to your agent, so this window must be yours.")}</p>
      <output class="pairing-code" aria-label={t("Pairing code")}>
        {code}
      </output>
      <Snippet label={t("Run in a terminal")} text={code ? `aiti open ${code}` : "aiti open"} />
      <p class="muted">{t("Or type the code under Settings in a cockpit that is signed in.")}</p>
      <details>
        <summary>{t("Use another bridge")}</summary>
        <BridgeAddress />
      </details>
    </Gate>
  );
}

export function NoBridge() {
  return (
    <Gate title={t("Connect to a bridge")}>
      <p class="muted">
        <Sentence
          text={t("The bridge joins your page and your agent. Start it with `aiti serve`, then give its address.")}
        />
      </p>
      <BridgeAddress />
    </Gate>
  );
}
