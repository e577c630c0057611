// The deciding rules as lines of a report.

import { clip } from "../../dom/text.ts";
import { closest, parentOf } from "../../dom/tree.ts";
import { tagOf } from "../../engine/describe.ts";
import { type Cascade, type Declaration, isActive, sets } from "./cascade.ts";
import type { Places } from "./places.ts";
import { DECIDES_BOX, dashed, LAYS_OUT_CHILDREN, longhandsOf, physicalName, USUALLY_INHERITED } from "./properties.ts";

const VALUE_CHARS = 120;
const SELECTOR_CHARS = 160;
const TRANSITION = "a transition";
const KEYWORD = /^([a-z-]+|[\d.]+)$/;

const decidesBox = ({ properties }: Declaration) => properties.some((name) => DECIDES_BOX.test(name));
const unique = (found: (Declaration | undefined)[]) => [...new Set(found)].filter((each) => !!each);

export class CssReport {
  constructor(
    readonly cascade: Cascade,
    private places: Places,
  ) {}

  /** `display: none, by .menu (site.css:3)`. Without a rule of the page's, only the computed value. */
  async blame(element: Element, property: string): Promise<string> {
    const declaration = this.cascade.decider(element, property);
    const value = getComputedStyle(element).getPropertyValue(property);
    const computed = `${property}: ${value}`;
    const animation = this.animated(element).get(property);
    if (animation) return `${computed}, by ${animation}`;
    const isRefuted =
      !declaration || (KEYWORD.test(value) && KEYWORD.test(declaration.value) && declaration.value !== value);
    if (isRefuted && this.cascade.unreadable.length) return `${computed}, perhaps by a rule in ${this.unreadable()}`;
    if (!declaration) return computed;
    const { match } = declaration;
    const origin = match && `${selectorOf(declaration)} (${await this.places.of(match.rule)})`;
    return [`${this.print(declaration)}, by`, origin ?? "its style attribute", ...(match?.rule.conditions ?? [])].join(
      " ",
    );
  }

  /** The most telling lines come first, since a budget cuts the last. */
  async all(element: Element): Promise<string[]> {
    const { cascade } = this;
    const own = cascade.declarations(element).filter(({ name }) => !name.startsWith("--"));
    const winners = own.filter((each) => this.wonBy(each).length);
    const boxRules = new Set(winners.filter(decidesBox).map(({ match }) => match));
    const inherited = unique(USUALLY_INHERITED.map((name) => cascade.decider(element, name))).filter(
      (each) => each.element !== element,
    );
    const beaten = own.filter((each) => isActive(each) && !winners.includes(each));
    return [
      ...this.notes(element),
      ...(await this.lines(
        element,
        winners.filter(({ match }) => boxRules.has(match)),
      )),
      ...(await this.lines(
        element,
        winners.filter(({ match }) => !boxRules.has(match)),
      )),
      ...(await this.lines(element, this.variablesOf(element, winners))),
      ...(await this.lines(element, this.layoutAround(element), "laid out by")),
      ...(await this.lines(element, beaten, "overridden")),
      ...(await this.lines(element, inherited)),
      ...(await this.lines(
        element,
        own.filter((each) => !isActive(each)),
        "not in effect",
      )),
    ];
  }

  /** Every declaration that competes for one property, or for the longhands of a shorthand. */
  async contest(element: Element, name: string): Promise<string[]> {
    const style = getComputedStyle(element);
    const properties = longhandsOf(name).map((longhand) => physicalName(longhand, style));
    if (!properties.length) throw new Error(`This browser knows no CSS property "${clip(name, 60)}". Try css.width.`);
    const winners = unique(properties.flatMap((property) => this.cascade.deciders(element, property)));
    const others = this.cascade
      .declarations(element)
      .filter((each) => !winners.includes(each) && properties.some((property) => sets(each, property)));
    const attribute = element.hasAttribute(name) ? ` It has a ${name} attribute.` : "";
    return [
      `computed ${name}: ${clip(style.getPropertyValue(name), 500)}`,
      ...this.notes(element),
      ...(winners.length ? await this.lines(element, winners) : [`No rule of the page sets it.${attribute}`]),
      ...(await this.lines(element, this.variablesOf(element, winners))),
      ...(await this.lines(element, others.filter(isActive), "overridden")),
      ...(await this.lines(
        element,
        others.filter((each) => !isActive(each)),
        "not in effect",
      )),
    ];
  }

  private unreadable(): string {
    return [...new Set(this.cascade.unreadable)].map((url) => clip(url, 100)).join(", ");
  }

  /** An important declaration wins over an animation, though not over a transition. */
  private animated(element: Element): Map<string, string> {
    const applies = ([property, by]: [string, string]) =>
      by === TRANSITION || !this.cascade.winner(element, property)?.important;
    return new Map([...animatedProperties(element)].filter(applies));
  }

  private notes(element: Element): string[] {
    const unreadable = this.unreadable();
    return [
      ...(unreadable ? [`unknown: rules in ${unreadable}, which another origin keeps from the page`] : []),
      ...[...this.animated(element)].map(([property, by]) => `${property} is set by ${by}, over any rule`),
    ];
  }

  private wonBy(declaration: Declaration): string[] {
    const { element, properties } = declaration;
    return properties.filter((name) => this.cascade.winners(element, name).includes(declaration));
  }

  /** The declarations of the custom properties that these use, and of those that they use in turn. */
  private variablesOf(element: Element, declarations: Declaration[]): Declaration[] {
    const found = new Set(declarations);
    for (const { value, element: user = element } of found) {
      for (const [, name = ""] of value.matchAll(/var\(\s*(--[^\s,)]+)/g)) {
        const declaration = this.cascade.decider(user, name);
        if (declaration) found.add(declaration);
      }
    }
    return [...found].slice(declarations.length);
  }

  private layoutAround(element: Element): Declaration[] {
    const parent = closest(parentOf(element), (outer) => getComputedStyle(outer).display !== "contents");
    if (!parent || !/flex|grid/.test(getComputedStyle(parent).display)) return [];
    return this.cascade
      .declarations(parent)
      .filter((each) => this.wonBy(each).some((name) => LAYS_OUT_CHILDREN.test(name)));
  }

  private print(declaration: Declaration): string {
    const { name, value, important, element, properties } = declaration;
    const won = this.wonBy(declaration);
    const computed = getComputedStyle(element).getPropertyValue(name);
    const isRelative = won.length === properties.length && /var\(|calc\(|clamp\(|\d(%|r?em|[ds]?v[wh])|^$/.test(value);
    const isPartial = won.length > 0 && won.length < properties.length;
    const lost = isPartial ? properties.filter((each) => !won.includes(each)) : [];
    const undefinedVariable = [...value.matchAll(/var\(\s*(--[^\s,)]+)\s*\)/g)]
      .map(([, variable = ""]) => variable)
      .find(
        (variable) => !getComputedStyle(element).getPropertyValue(variable) && !this.cascade.decider(element, variable),
      );
    return [
      `${name}: ${value ? clip(value, VALUE_CHARS) : "from a shorthand"}`,
      important && "!important",
      undefinedVariable && `(${undefinedVariable} is not defined)`,
      isRelative && computed && computed !== value && `(= ${clip(computed, VALUE_CHARS)})`,
      isPartial && `(but for ${lost.slice(0, 4).join(", ")}${lost.length > 4 ? ", …" : ""})`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  /** One line for each rule. */
  private lines(subject: Element, declarations: Declaration[], label?: string): Promise<string[]> {
    const rules = [...Map.groupBy(declarations, ({ match, element }) => match ?? element).values()];
    return Promise.all(
      rules.map(async (group) => {
        const [first] = group as [Declaration];
        const { element, match } = first;
        const prefix = element === subject ? label : `${label ?? "inherited from"} <${tagOf(element)}>`;
        const body = group.toReversed().map((each) => this.print(each));
        const place = match ? [await this.places.of(match.rule), ...match.rule.conditions] : [];
        return [`${prefix ? `${prefix}: ` : ""}${selectorOf(first)} { ${body.join("; ")} }`, ...place].join(" ");
      }),
    );
  }
}

const selectorOf = ({ match }: Declaration) => (match ? clip(match.selector, SELECTOR_CHARS) : "style attribute");

function animatedProperties(element: Element): Map<string, string> {
  const animated = new Map<string, string>();
  for (const animation of element.getAnimations()) {
    const { animationName, transitionProperty } = animation as Partial<CSSAnimation & CSSTransition>;
    const by = animationName ? `@keyframes ${animationName}` : transitionProperty ? TRANSITION : "a script's animation";
    for (const key of (animation.effect as KeyframeEffect).getKeyframes().flatMap(Object.keys)) {
      if (!/^(offset|computedOffset|easing|composite)$/.test(key)) animated.set(dashed(key), by);
    }
  }
  return animated;
}
