import { useLayoutEffect, useRef } from "preact/hooks";
import type { MessageContext } from "../../protocol/index.ts";
import { translator } from "../i18n.ts";
import { context, contextIsOpen, isDrafting, withoutContext } from "../state/context.ts";
import { edit, field } from "../state/draft.ts";
import { Icon, IconButton } from "../ui/icon.tsx";

const t = translator({
  Context: "上下文",
  "What the agent is told of the page": "智能体会收到的页面情况",
  "Remove context": "移除上下文",
  "Include context": "附上上下文",
  "Reading the page…": "正在读取页面…",
  "1 warning": "1 个警告",
  "{count} warnings": "{count} 个警告",
  "1 failure": "1 个请求失败",
  "{count} failures": "{count} 个请求失败",
  "1 error": "1 个错误",
  "{count} errors": "{count} 个错误",
  "1 step": "1 个步骤",
  "{count} steps": "{count} 个步骤",
  "1 request": "1 个请求",
  "{count} requests": "{count} 个请求",
});

function counted(noun: "warning" | "failure" | "error" | "step" | "request", count: number): string[] {
  if (!count) return [];
  return [count === 1 ? t(`1 ${noun}`) : t(`{count} ${noun}s`, { count })];
}

function Summary({ warnings, failedRequests, errors, steps, requests }: MessageContext) {
  const trouble = [...counted("warning", warnings), ...counted("failure", failedRequests), ...counted("error", errors)];
  const rest = [...counted("step", steps), ...counted("request", requests)];
  return (
    <span class="pending-summary">
      <span class="danger">{trouble.join(" · ")}</span>
      {trouble.length > 0 && rest.length > 0 && " · "}
      {rest.join(" · ")}
    </span>
  );
}

/** Opens at the first warning, else at the latest step. Each line is a block, so that it stays indented where it wraps. */
function Account({ text }: { text: string }) {
  const lines = text.split(/(?<=\n)/);
  const warning = lines.findIndex((line) => line.startsWith("! "));
  const first = warning >= 0 ? warning : lines.findLastIndex((line) => line.startsWith("- "));
  const view = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    view.current?.scrollTo(0, view.current.querySelectorAll("span")[first]?.offsetTop ?? 0);
  }, [first]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={view} tabIndex={0} aria-label={t("What the agent is told of the page")}>
      <pre>
        {lines.map((line, index) => (
          <span key={index}>{line}</span>
        ))}
      </pre>
    </section>
  );
}

/** The button that was pressed goes, so the focus moves on to the message. */
function choose(isRemoved: boolean): void {
  edit({ withoutContext: isRemoved });
  context.value = undefined;
  contextIsOpen.value = false;
  field.current?.focus();
}

export function ContextChip() {
  if (!isDrafting.value || context.value === null) return null;
  if (withoutContext.value) {
    return (
      <div class="context-chip">
        <button type="button" class="pending-insert" onClick={() => choose(false)}>
          <Icon name="plus" />
          {t("Include context")}
        </button>
      </div>
    );
  }
  const toggle = () => {
    contextIsOpen.value = !contextIsOpen.value;
  };
  return (
    <div class="context-chip">
      <button type="button" class="pending-insert" aria-expanded={contextIsOpen.value} onClick={toggle}>
        <Icon name="chevron" />
        <span class="tag">{t("Context")}</span> {context.value && <Summary {...context.value} />}
      </button>
      <IconButton icon="close" label={t("Remove context")} onClick={() => choose(true)} />
      {contextIsOpen.value && <Account text={context.value?.text ?? t("Reading the page…")} />}
    </div>
  );
}
