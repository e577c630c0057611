// Draws the viewport from the DOM. snapdom is made for single elements, so its copy of a whole page needs repairs.

import { type CaptureContext, snapdom } from "@zumer/snapdom";
import type { Host } from "../host.ts";
import { maskCopy } from "./mask-copy.ts";
import { fetchAs } from "./quiet-fetch.ts";

const TRANSPARENT = "rgba(0, 0, 0, 0)";
const BACKGROUND = ["color", "image", "size", "position", "repeat"].map((part) => `background-${part}`);

/** The colour behind a page that sets none, which follows its `color-scheme`. */
function canvasColour(host: Host) {
  const probe = document.createElement("span");
  const declared = document.querySelector<HTMLMetaElement>("meta[name=color-scheme]")?.content;
  const { colorScheme } = getComputedStyle(document.documentElement);
  probe.style.colorScheme = colorScheme === "normal" ? (declared ?? "light") : colorScheme;
  probe.style.color = "Canvas";
  host.ui.shadowRoot?.append(probe);
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** A browser spreads the body's background over the whole page, unless the root has its own. */
function spreadBackground(root: HTMLElement, body: HTMLElement) {
  const own = getComputedStyle(document.documentElement);
  root.style.minHeight = `${Math.max(document.documentElement.scrollHeight, innerHeight)}px`;
  if (own.backgroundColor !== TRANSPARENT || own.backgroundImage !== "none") return;
  const style = getComputedStyle(document.body);
  for (const name of BACKGROUND) {
    // Images were turned into data URLs on the copy.
    root.style.setProperty(name, body.style.getPropertyValue(name) || style.getPropertyValue(name));
  }
  body.style.background = "none";
}

const isOutOfPlace = (element: Element) => /^(sticky|fixed|absolute)$/.test(getComputedStyle(element).position);

/** What is off the screen becomes an empty spacer, with margins measured to its neighbours. */
function repairSpacers(root: HTMLElement) {
  const spacer = (element: Element | null) =>
    element?.matches('[style*="visibility: hidden"]') ? (element as HTMLElement) : null;
  // A sticky neighbour is far from its place in the flow, which `data-snap-ph` holds.
  for (const place of root.querySelectorAll("[data-snap-ph]")) {
    spacer(place.previousElementSibling)?.style.removeProperty("margin-bottom");
    spacer(place.nextElementSibling)?.style.removeProperty("margin-top");
  }
  // Inside an image a frame has no box of its own.
  for (const frame of root.querySelectorAll("iframe")) {
    const box = Object.assign(document.createElement("span"), { className: frame.className });
    box.style.cssText = `${frame.style.cssText};display:inline-block`;
    frame.replaceWith(box);
  }
  // The stand-in for a cross-origin frame is a block, which would break the line.
  for (const hatched of root.querySelectorAll<HTMLElement>('div[style*="repeating-linear-gradient"]:empty')) {
    if (hatched.style.display === "flex") hatched.style.display = "inline-flex";
  }
  // Their margins do not collapse, so each gap would count twice.
  for (const inline of root.querySelectorAll("a, button, img, input, label, select, span, svg, textarea")) {
    for (const side of ["top", "bottom"]) spacer(inline)?.style.removeProperty(`margin-${side}`);
  }
}

function repair({ clone, nodeMap, element }: CaptureContext) {
  const root = clone as HTMLElement;
  const whole = element === document.documentElement;
  // Else the margin of the page's first element escapes, and takes all fixed elements with it.
  root.style.display = "flow-root";
  repairSpacers(root);
  for (const [copy, original] of nodeMap as Map<HTMLElement, HTMLElement>) {
    if (!copy.style || original.nodeType !== Node.ELEMENT_NODE || copy === root) continue;
    const style = getComputedStyle(original);
    if (original === document.body) {
      spreadBackground(root, copy);
      // snapdom drops the margins that collapse through the body.
      const inset = Number.parseFloat(getComputedStyle(element).paddingTop) + element.clientTop;
      if (!isOutOfPlace(original)) copy.style.marginTop = `${original.getBoundingClientRect().top + scrollY - inset}px`;
    } else if (whole && copy.style.marginTop === "0px" && !isOutOfPlace(original)) {
      copy.style.marginTop = style.marginTop;
    }
    if (original.localName === "iframe" && style.display === "inline") copy.style.display = "inline-block";
    // The copy of a scrolled box would grow to its content.
    if (original.scrollTop > 0) Object.assign(copy.style, { height: style.height, overflow: "hidden" });
    // Scrollbars that take no room in the page would take some in the picture.
    if (original.offsetWidth - original.clientWidth < 8) copy.style.scrollbarWidth = "none";
  }
}

export async function drawViewport(host: Host): Promise<HTMLCanvasElement> {
  const colour = canvasColour(host);
  fetchAs(host);
  try {
    const canvas = await snapdom.toCanvas(document.documentElement, {
      clip: "viewport",
      exclude: (element) => element === host.ui,
      excludeMode: "remove",
      reconcile: true,
      invalidate: true,
      plugins: [
        { name: "secrets", beforeRender: (context) => maskCopy(context, host) },
        { name: "whole-page", beforeRender: repair },
      ],
    });
    // Painted here, since snapdom would also put its own background option behind each frame.
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    context.resetTransform();
    Object.assign(context, { globalCompositeOperation: "destination-over", fillStyle: colour });
    context.fillRect(0, 0, canvas.width, canvas.height);
    return canvas;
  } catch (cause) {
    throw new Error(
      `The page could not be redrawn (${cause}). If it has a Content-Security-Policy, img-src must allow data:. ` +
        "Else ask the human to share the tab from the screenshot card.",
    );
  }
}
