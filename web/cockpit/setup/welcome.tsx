import { t } from "../i18n.ts";
import { base } from "../state/api.ts";
import { framed } from "../state/launcher.ts";
import { bridgeIsDown } from "../state/reachability.ts";
import { addressable } from "../state/recipient.ts";
import { Icon } from "../ui/icon.tsx";
import { Sentence } from "../ui/text.tsx";
import { AiAddress } from "./addresses.tsx";
import { InboxPrompt, Snippets } from "./snippets.tsx";

/** Stands in for a conversation that has not begun. */
export function Welcome() {
  if (addressable.value.length) {
    return (
      <div class="column welcome ready">
        <span class="emblem">
          <Icon name="pick" />
        </span>
        <h2>{t("Point at it, and say what is wrong")}</h2>
        <p class="muted">{t("The agent sees the same page as you, and answers here.")}</p>
        {!addressable.value.some((agent) => agent.listening) && <InboxPrompt />}
      </div>
    );
  }
  return (
    <div class="column welcome">
      {!bridgeIsDown.value && (
        <p class="success row">
          <Icon name="check" />
          {t("Bridge connected at {address}", { address: new URL(base).host })}
        </p>
      )}
      <h2>{t("Connect an agent")}</h2>
      <p class="muted">
        <Sentence text={t("Run `aiti setup` in your project, or give your agent one of these.")} />
      </p>
      <Snippets />
      {framed && <AiAddress />}
    </div>
  );
}
