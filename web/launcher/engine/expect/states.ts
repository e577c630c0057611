// The states that an expectation can name. An element that cannot have a state has neither it nor its opposite.

import type { ExpectedState } from "../../../protocol/index.ts";
import { roleOf } from "../../dom/aria.ts";
import { contains, deepActiveElement, isTag } from "../../dom/tree.ts";
import { isMixed, isOn, toggleOf } from "../input/choices.ts";
import { controlOf, disablerOf } from "../input/reach.ts";
import type { StateName } from "../outline/line.ts";
import { statesOf } from "../outline/states.ts";

/** A text's match may be a `span` inside the control that has the state. */
const holderOf = (element: Element) =>
  controlOf(element.closest("label,button,summary,a[href],[role=button],[role=tab],[role=option]") ?? element);

const marked = (name: StateName) => (element: Element) =>
  [element, holderOf(element)].some((each) =>
    statesOf(each, roleOf(each)).some((state) => state.name === name && state.value !== "mixed"),
  );

const toggled = (wanted: boolean) => (element: Element) => {
  const toggle = toggleOf(element);
  return !!toggle && !isMixed(toggle) && isOn(toggle) === wanted;
};

const TESTS: Record<ExpectedState, (element: Element) => boolean> = {
  checked: toggled(true),
  unchecked: toggled(false),
  enabled: (element) => !disablerOf(element),
  disabled: (element) => !!disablerOf(element),
  focused: (element) => contains(holderOf(element), deepActiveElement()),
  expanded: marked("expanded"),
  collapsed: marked("collapsed"),
  selected: (element) => (isTag(element, "option") ? element.selected : marked("selected")(element)),
  pressed: marked("pressed"),
  invalid: (element) => marked("invalid")(element) || holderOf(element).matches(":user-invalid"),
  readonly: marked("readonly"),
};

export const statesHeldBy = (element: Element) =>
  (Object.keys(TESTS) as ExpectedState[]).filter((state) => TESTS[state](element));
