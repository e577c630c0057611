// Who and what has been let in, and the way to take it back.

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { Capability, SignInList } from "../../protocol/index.ts";
import { capabilityName } from "../cards/wording.ts";
import { t, timeOf } from "../i18n.ts";
import { api, report } from "../state/api.ts";
import { camera, stopCamera } from "../state/camera.ts";
import { sites } from "../state/live.ts";
import { LineForm } from "./line-form.tsx";

function Held({ name, detail, action, onClick }: { name: string; detail: string; action: string; onClick(): void }) {
  return (
    <li>
      <span>
        <b>{name}</b>
        <span class="muted">{detail}</span>
      </span>
      <button type="button" class="button small" aria-label={`${action}: ${name}, ${detail}`} onClick={onClick}>
        {action}
      </button>
    </li>
  );
}

export function Grants() {
  const grants = sites.value.flatMap(({ origin, grants }) => grants.map((capability) => ({ origin, capability })));
  const revoke = (grant: { origin: string; capability: Capability }) => () => api("sites/revoke", grant).catch(report);
  if (!grants.length && !camera.value) return <p class="muted">{t("No origin has a standing grant.")}</p>;
  return (
    <ul class="held">
      {camera.value && <Held name={t("Tab capture")} detail={t("This tab")} action={t("Stop")} onClick={stopCamera} />}
      {grants.map((grant) => (
        <Held
          key={grant.origin + grant.capability}
          name={capabilityName(grant.capability)}
          detail={grant.origin}
          action={t("Revoke")}
          onClick={revoke(grant)}
        />
      ))}
    </ul>
  );
}

async function confirmPairing(code: string): Promise<string> {
  await api("pair/confirm", { code });
  return t("That cockpit is signed in.");
}

export function SignIns() {
  const known = useSignal<SignInList>({ signIns: [], current: null });
  const refresh = async () => {
    known.value = await api("sign-ins");
  };
  useEffect(() => {
    refresh().catch(report);
  }, []);
  // Signing this browser out ends in a refusal, which is what takes it to the sign-in screen.
  const signOut = (id: string) => () => api("sign-ins/revoke", { id }).then(() => refresh().catch(() => {}), report);
  return (
    <>
      <ul class="held">
        {known.value.signIns.map(({ id, label, at }) => (
          <Held
            key={id}
            name={label}
            detail={id === known.value.current ? t("This one") : timeOf(at)}
            action={t("Sign out")}
            onClick={signOut(id)}
          />
        ))}
      </ul>
      <LineForm guarded label={t("Pairing code")} action={t("Confirm")} placeholder="ABCD-EFGH" submit={confirmPairing}>
        <p class="muted">{t("Confirm only a code that you see in a cockpit of your own.")}</p>
      </LineForm>
    </>
  );
}
