// Choosing from a list that a library draws: open it, find the option, click it, and see that it was taken.

import { valueOf as fieldValue, nameOf, related, roleOf, shownText } from "../../dom/aria.ts";
import { shellsOf } from "../../dom/shell.ts";
import { quote } from "../../dom/text.ts";
import { closest, contains, isAlive, parentOf, queryAll, type Root } from "../../dom/tree.ts";
import { isTiny, isVisuallyHiddenInput } from "../../dom/visibility.ts";
import { describe } from "../describe.ts";
import { best, findableTest, tiers, withRole } from "../locate.ts";
import { type Admit, untilBestMatch } from "../loose-match.ts";
import { filter } from "../pace.ts";
import { type Check, NotYet, type Run, until } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { isTextField } from "./editing.ts";
import { fill } from "./fields.ts";
import { appFocus } from "./focus.ts";
import { keyOf } from "./key-names.ts";
import { assertEnabled, reach } from "./reach.ts";
import { announceScroll } from "./scroll.ts";

const LISTED = 20;
const OPENING_MS = 500;
const MOST_PAGES = 200;

const valueOfOption = (option: Element) => option.getAttribute("value") ?? option.getAttribute("data-value");

export async function pick<Option extends Element>(
  options: Option[],
  wanted: string,
  labelOf: (option: Option) => string,
  run: Run,
  admit?: Admit,
) {
  const byValue = options.filter((option) => valueOfOption(option) === wanted);
  const [exact = [], ...looser] = await tiers(options, wanted, (option) => [labelOf(option)]);
  const found = best([exact.length === 1 && !run.knowsValues ? exact : byValue, exact, ...(wanted ? looser : [])]);
  const list = (some: Option[]) =>
    some
      .slice(0, LISTED)
      .map((option) => quote(labelOf(option), 40))
      .join(", ") + (some.length > LISTED ? ", …" : "");
  if (found.length && looser.includes(found)) {
    await admit?.({ wanted, fit: found === looser[0] ? "case" : "part", describe: () => list(found) });
  }
  if (found.length > 1 && found !== byValue)
    throw new Error(`The option ${quote(wanted)} is ambiguous: ${list(found)}.`);
  if (found[0]) return found[0];
  throw new NotYet(
    `No option ${quote(wanted)}. ${options.length ? `There are: ${list(options)}.` : "No list of options is open."}`,
  );
}

const labelOf = (option: Element) => nameOf(option) || shownText(option);

const hasOwnText = (element: Element) =>
  [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());

/** "Item 10" does not show "Item 1". */
const hasWords = (text: string, words: string) =>
  ` ${text.replace(/[\s,]+/g, " ")} `.includes(` ${words.replace(/[\s,]+/g, " ")} `);

class Dropdown {
  private widget: Element;
  private trigger: Element;
  private run: Run;
  /** What the page showed before the list opened. */
  private others = new Set<Element>();
  private opened = false;
  /** The native select behind the widget, which does not hold the options yet. */
  private select: HTMLSelectElement | undefined;
  multiple: boolean;

  constructor(widget: Element, run: Run, select?: HTMLSelectElement) {
    this.select = select;
    this.multiple = !!select?.multiple;
    this.widget = widget;
    this.trigger = roleOf(widget) ? widget : (queryAll("[role=combobox]", widget)[0] ?? widget);
    this.run = run;
  }

  private isExpanded = () => this.trigger.getAttribute("aria-expanded") === "true";

  private lists = () => [...related(this.trigger, "aria-controls"), ...related(this.trigger, "aria-owns")];

  private async marked(root: Root): Promise<Element[]> {
    const options = await withRole((role) => /^(option|menuitem(radio|checkbox)?)$/.test(role), this.run.host, root);
    // A virtual list may keep a few options of no size for screen readers, beside those that it draws.
    return options.filter((option) => !isTiny(option));
  }

  private plain(root: Root): Promise<Element[]> {
    const isFindable = findableTest(this.run.host);
    return filter(queryAll("*", root), (each) => hasOwnText(each) && isFindable(each) && !isTiny(each));
  }

  private async options(): Promise<Element[]> {
    const lists = this.lists();
    const own = (await Promise.all([this.widget, ...lists].map((root) => this.marked(root)))).flat();
    const isNew = (option: Element) => !this.others.has(option);
    // A closed widget may show its choice as an option too.
    if (own.length) return [...new Set(own.some(isNew) ? own.filter(isNew) : own)];
    const popups = lists.filter(isTiny).flatMap((list) => parentOf(list) ?? []);
    const popup = popups.find((each) => !contains(each, this.trigger));
    if (popup) return this.plain(popup);
    const marked = (await this.marked(document)).filter(isNew);
    return marked.length || this.isAccessible() ? marked : (await this.plain(document)).filter(isNew);
  }

  private isAccessible = () => /^(combobox|listbox)$/.test(roleOf(this.trigger));

  private async open(): Promise<void> {
    const { run, widget } = this;
    const isCollapsed = this.trigger.getAttribute("aria-expanded") === "false";
    if (this.isExpanded() || (!isCollapsed && (await this.marked(widget)).length)) return;
    const texts = this.isAccessible() ? [] : await this.plain(document);
    this.others = new Set([...(await this.marked(document)), ...texts]);
    // The middle of a widget for several options may be the cross that removes one.
    const isEntry = (each: Element) =>
      isTextField(each) && findableTest(run.host)(each) && !isVisuallyHiddenInput(each);
    const entry = queryAll("input,textarea", widget).find(isEntry);
    await run.driver.click(await run.until(() => reach(entry ?? widget, run).catch(() => reach(widget, run))), run);
    await settle(run.watch);
    this.opened = true;
  }

  private async assertOpen(): Promise<void> {
    if (!(await this.options()).length) throw new NotYet("No list of options is open.");
  }

  private async hasExactly(value: string): Promise<boolean> {
    const [exact = []] = await tiers(await this.options(), value, (option) => [labelOf(option)]);
    return exact.length > 0;
  }

  /** Pages through a list that renders only the options in view. */
  private async sweep(value: string): Promise<void> {
    const options = await this.options();
    const scrolls = (outer: Element) =>
      outer.scrollHeight > outer.clientHeight + 1 && getComputedStyle(outer).overflowY !== "visible";
    const box = closest(options[0]?.parentElement ?? null, scrolls);
    const [top = 0, bottom = 0] = [options[0], options.at(-1)].map((each) => each?.getBoundingClientRect().top);
    if (!box || box.matches("html,body") || bottom - top + box.clientHeight >= box.scrollHeight) return;
    for (let page = 0; page < MOST_PAGES && page * box.clientHeight < box.scrollHeight; page++) {
      box.scrollTo({ top: page * box.clientHeight, behavior: "instant" });
      announceScroll(box);
      await this.run.watch.nextFrame();
      await settle(this.run.watch, { horizon: 0, limit: 200 });
      if (await this.hasExactly(value)) return;
    }
  }

  /** All that the closed control shows, which may lie beside the trigger or be hidden from screen readers. */
  private shown(): string {
    const around = shellsOf(this.trigger).filter((shell) => !this.lists().some((list) => contains(shell, list)));
    // biome-ignore lint/performance/useDomNodeTextContent: the labels of a closed list must not count
    const parts = [this.widget, ...around].map((part) => `${shownText(part)} ${(part as HTMLElement).innerText}`);
    return `${fieldValue(this.trigger)} ${parts.join(" ")}`;
  }

  async choose(value: string): Promise<Check> {
    const { run, trigger, widget } = this;
    const [before, focus] = [this.shown(), appFocus(run.host)];
    await this.open();
    const searchable = isTextField(trigger) && !trigger.readOnly;
    // A list that grows from nothing has no options to look through yet.
    if (!searchable) await until(run.watch, OPENING_MS, () => this.assertOpen()).catch(() => {});
    if (!(await this.hasExactly(value))) {
      const byValue = (await this.options()).some((option) => valueOfOption(option) === value);
      // A searchable list shows an option only once its name is typed.
      const entered = appFocus(run.host);
      const isSearchBox = this.opened && entered && entered !== focus && isTextField(entered) && !entered.readOnly;
      const search = searchable ? trigger : isSearchBox && !isVisuallyHiddenInput(entered) && entered;
      if (search && !byValue) await fill(search, value, run).then(() => settle(run.watch));
      else if (!byValue) await this.sweep(value);
    }
    const [option, spot] = await untilBestMatch(run, async (admit) => {
      const found = await pick(await this.options(), value, labelOf, run, admit);
      assertEnabled(found, run.host);
      return [found, await reach(found, run)] as const;
    });
    const name = labelOf(option);
    const isMarked = () => isAlive(option) && option.matches("[aria-selected=true],[aria-checked=true]");
    this.multiple ||= !!option.closest("[aria-multiselectable=true]");
    // Some libraries mark the option that is merely highlighted.
    const isActive = [trigger, appFocus(run.host)].some(
      (each) => each?.getAttribute("aria-activedescendant") === option.id,
    );
    const isHighlight = this.opened && isActive && !before.includes(name);
    if (isMarked() && this.multiple && !isHighlight && !this.select)
      return void run.note({ kind: "selectedAlready", option: name });
    const isCommand = roleOf(option) === "menuitem";
    await run.driver.click(spot, run);
    await settle(run.watch);
    return () => {
      if (isCommand || isMarked() || !isAlive(widget)) return;
      const isList = roleOf(widget) === "listbox" && !widget.hasAttribute("aria-expanded");
      const shown = isList ? before : this.shown();
      if ((shown === before ? hasWords(shown, name) : shown.includes(name)) && !isList) return;
      // Only a select must show its choice. A search box may act on it instead.
      if (shown === before && !searchable && roleOf(trigger) === "combobox") {
        throw new Error(`${quote(name)} was clicked, but ${describe(trigger, run.host)} did not take it.`);
      }
      run.note({ kind: "choiceNotShown", option: name });
    };
  }

  /** A list for several options stays open, over the rest of the page. */
  async close(): Promise<void> {
    if (this.opened && this.isExpanded()) await this.run.driver.press(keyOf("Escape"), this.run);
  }
}

export async function chooseListed(
  widget: Element,
  values: string[],
  run: Run,
  select?: HTMLSelectElement,
): Promise<Check> {
  const dropdown = new Dropdown(widget, run, select);
  const checks: Check[] = [];
  for (const value of values) checks.push(await dropdown.choose(value));
  if (dropdown.multiple || values.length > 1) await dropdown.close();
  return () => {
    for (const check of checks) check?.();
  };
}
