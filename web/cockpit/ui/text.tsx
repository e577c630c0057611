// Other people's text. Markup in it is shown as typed, and nothing in it makes the browser fetch anything.

import { useSignal } from "@preact/signals";
import DOMPurify from "dompurify";
import { Marked, type TokenizerExtension } from "marked";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n.ts";
import { sectionsOf } from "./markdown-sections.ts";

const FOLDED_CHARS = 8000;
/** Some Markdown takes quadratic time to parse. */
const MARKDOWN_CHARS = 40_000;

/** CommonMark wants a space between bold punctuation and the next word, and Chinese has none: `**注意：**先保存`. */
const CHINESE_BOLD = /^\*\*(?=[^*\n]*[\u3001-\u303f\uff01-\uff65“”])([^*\s](?:[^*\n]*[^*\s])?)\*\*/;

const chineseBold: TokenizerExtension = {
  name: "chineseBold",
  level: "inline",
  tokenizer(source) {
    const [raw, text] = CHINESE_BOLD.exec(source) ?? [];
    return raw && text ? { type: "strong", raw, text, tokens: this.lexer.inlineTokens(text) } : undefined;
  },
};

const marked = new Marked({
  breaks: true,
  extensions: [chineseBold],
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image(token) {
      return this.link({
        ...token,
        type: "link",
        tokens: [{ type: "text", raw: token.raw, text: token.text || token.href }],
      });
    },
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

function toNodes(text: string): Node {
  const nodes = DOMPurify.sanitize(marked.parse(text, { async: false }), {
    ALLOWED_TAGS:
      "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul".split(" "),
    ALLOWED_ATTR: ["href", "start", "align"],
    ADD_URI_SAFE_ATTR: ["start", "align"],
    ALLOWED_URI_REGEXP: /^(https?|mailto):/i,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!nodes) return new Text(text);
  for (const link of nodes.querySelectorAll<HTMLAnchorElement>("a[href]")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  // A wide table scrolls, and the keyboard must be able to do that.
  for (const table of nodes.querySelectorAll("table")) table.tabIndex = 0;
  return nodes;
}

function Rendered({ text }: { text: string }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    try {
      holder.current?.replaceChildren(toNodes(text));
    } catch {
      // Nesting deep enough to overflow the parser's stack.
      holder.current?.replaceChildren(text);
    }
  }, [text]);
  return <div class="markdown" ref={holder} />;
}

export function Folded({ text, children }: { text: string; children(shown: string): ComponentChildren }) {
  const whole = useSignal(false);
  if (whole.value || text.length <= FOLDED_CHARS) return <>{children(text)}</>;
  const unfold = () => {
    whole.value = true;
  };
  return (
    <>
      {children(`${text.slice(0, FOLDED_CHARS)}…`)}
      <button type="button" class="link" onClick={unfold}>
        {t("Show all {count} characters", { count: text.length.toLocaleString() })}
      </button>
    </>
  );
}

export function Markdown({ text }: { text: string }) {
  return (
    <Folded text={text}>
      {(shown) => (shown.length > MARKDOWN_CHARS ? <p class="plain">{shown}</p> : <Rendered text={shown} />)}
    </Folded>
  );
}

/** For a text that streams in. It is never folded, since the reader is at its end. */
export function GrowingMarkdown({ text }: { text: string }) {
  return (
    <>
      {sectionsOf(text).map((section, index) => (
        <Rendered key={index} text={section} />
      ))}
    </>
  );
}

/** A sentence of aiti's own, in which backticks mark commands. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}</>;
}
