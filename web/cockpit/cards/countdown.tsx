import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { Question } from "../../protocol/index.ts";
import { t } from "../i18n.ts";
import { api, report } from "../state/api.ts";
import { clockSkew } from "../state/live.ts";
import { IconButton } from "../ui/icon.tsx";

export function Countdown({ question: { id, clock } }: { question: Question }) {
  const now = useSignal(Date.now());
  const running = clock.state === "running";
  useEffect(() => {
    if (!running) return;
    const tick = () => {
      now.value = Date.now();
    };
    tick();
    const timer = setInterval(tick, 500);
    return () => clearInterval(timer);
  }, [running, now]);
  if (clock.state === "unlimited") return null;
  const left = clock.state === "running" ? clock.endsAt - now.value - clockSkew.value : clock.leftMs;
  const seconds = Math.max(0, Math.round(left / 1000));
  return (
    <span class="countdown">
      <span role="timer" aria-live="off" class={running && seconds <= 10 ? "danger" : undefined}>
        {Math.floor(seconds / 60)}:{`${seconds % 60}`.padStart(2, "0")}
      </span>
      <IconButton
        icon={running ? "pause" : "play"}
        label={running ? t("Pause the countdown") : t("Resume the countdown")}
        onClick={() => api("questions/pause", { id, paused: running }).catch(report)}
      />
    </span>
  );
}
