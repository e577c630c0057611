// A page can cover or fade the cockpit's frame and so steer a click. What gives away authority therefore works only
// in a top-level cockpit, or while the browser vouches that the button has been in plain sight for a moment.

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n.ts";
import { framed, onLauncher, tellLauncher } from "../state/launcher.ts";
import { Icon } from "./icon.tsx";

/** Longer than the 500 ms for which Chromium drops clicks into a watched frame that has moved. */
const STEADY_MS = 700;
const OFFER_POP_OUT_MS = 2000;

type Sight = "waiting" | "clear" | "unverified";
type Sighting = IntersectionObserverEntry & { isVisible?: boolean };

/** Only Chromium's browsers can vouch for a frame. */
export const guardNeverOpens = framed && !("isVisible" in IntersectionObserverEntry.prototype);

export const PopOutButton = ({ class: look }: { class: string }) => (
  <button type="button" class={look} onClick={() => tellLauncher({ type: "aiti_ai_pop_out" })}>
    <Icon name="popOut" />
    {t("Continue in a separate window")}
  </button>
);

function watch(button: Element, tell: (sight: Sight) => void) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let visible = false;
  const restart = () => {
    clearTimeout(timer);
    tell("waiting");
    if (guardNeverOpens) tell("unverified");
    else timer = visible ? setTimeout(tell, STEADY_MS, "clear") : setTimeout(tell, OFFER_POP_OUT_MS, "unverified");
  };
  const note = (sightings: Sighting[]) => {
    if (!sightings.length) return;
    visible = sightings.at(-1)?.isVisible === true;
    restart();
  };
  const observer = new IntersectionObserver(note, { trackVisibility: true, delay: 100 } as IntersectionObserverInit);
  const stopHearing = onLauncher("aiti_ai_moved", restart);
  observer.observe(button);
  restart();
  return {
    catchUp: () => note(observer.takeRecords()),
    stop() {
      clearTimeout(timer);
      observer.disconnect();
      stopHearing();
    },
  };
}

interface Props {
  onClick(): void;
  /** A disabled button is not watched, so it costs the frame no clicks. */
  disabled?: boolean;
  class?: string;
  title?: string;
  children: ComponentChildren;
}

export function GuardedButton({ onClick, disabled = false, class: look = "button primary", title, children }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const watcher = useRef<ReturnType<typeof watch> | null>(null);
  const sight = useSignal<Sight>(framed ? "waiting" : "clear");
  useLayoutEffect(() => {
    if (!framed || disabled || !button.current) return;
    watcher.current = watch(button.current, (now) => {
      sight.value = now;
    });
    return watcher.current.stop;
  }, [disabled, sight]);
  const click = () => {
    watcher.current?.catchUp();
    if (sight.value === "clear") onClick();
  };
  return (
    <>
      <button
        ref={button}
        type="button"
        class={look}
        title={title}
        disabled={disabled || sight.value !== "clear"}
        onClick={click}
      >
        {children}
      </button>
      {!disabled && sight.value === "unverified" && (
        <p class="unverified">
          {t("The browser cannot confirm that this button is in plain sight.")}
          <PopOutButton class="link" />
        </p>
      )}
    </>
  );
}
