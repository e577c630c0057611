// The card with which a conversation's agent asks leave for a call. No part of a command or a path is left out.

import type { AskedPath } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { GuardedButton } from "../ui/guarded-button.tsx";
import { type BodyProps, Reject } from "./answering.tsx";
import { splitAtUnseen } from "./unseen-characters.ts";

const CAUTIONS = {
  outsideProject: "Outside the project.",
  settings: "Settings that can run programs, or widen what an agent may do.",
  notRecorded: "Undo cannot take this back.",
} as const;

function Exact({ text }: { text: string }) {
  return (
    <pre class="held-call exact">
      {splitAtUnseen(text).map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}
    </pre>
  );
}

function Path({ path, leadsTo, caution }: AskedPath) {
  return (
    <>
      <Exact text={path} />
      {leadsTo && <p class="footnote">{t("Leads to:")}</p>}
      {leadsTo && <Exact text={leadsTo} />}
      {caution && <p class="footnote">{t(CAUTIONS[caution])}</p>}
    </>
  );
}

export function AgentCall({ question, card: { call }, form, active }: BodyProps<"permission">) {
  const isChange = call.action === "edit" || call.action === "delete" || call.action === "move";
  const isChangeOfPaths = isChange && call.paths.length > 0;
  return (
    <>
      {call.command && <Exact text={call.command} />}
      {!call.command && !isChangeOfPaths && call.title && <Exact text={call.title} />}
      {call.paths.map((path) => (
        <Path key={path.path} {...path} />
      ))}
      {isChange && !call.paths.length && <p class="danger">{t("The agent does not say which files.")}</p>}
      {call.details && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <div class={isChangeOfPaths ? "change-text" : undefined} tabIndex={0}>
          <Exact text={call.details} />
        </div>
      )}
      {call.isLasting && (
        <p class="danger">{t("The agent takes this approval for later calls too, and will not ask again.")}</p>
      )}
      <div class="actions after-call">
        <Reject question={question} form={form} />
        <GuardedButton disabled={!active} onClick={() => form.answer({ approved: true })}>
          {t("Approve")}
        </GuardedButton>
      </div>
    </>
  );
}
