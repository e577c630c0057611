// CSS transforms as flat matrices. Perspective is left out, so a box that recedes is only approximated.

function rotationOf(rotate: string): string {
  const parts = rotate.split(" ");
  if (parts.length === 1) return `rotate(${rotate})`;
  return parts.length === 2 ? `rotate${parts[0]}(${parts[1]})` : `rotate3d(${parts.join()})`;
}

/** How a style turns, mirrors, skews and scales its element, without how it moves it. */
export function distortionOf({ rotate, scale, transform }: CSSStyleDeclaration): DOMMatrix {
  // An element of a document that has gone has no computed style.
  if (!transform) return new DOMMatrix();
  const [scaleX, scaleY = scaleX] = scale.split(" ");
  const functions = [
    rotate === "none" ? "" : rotationOf(rotate),
    scale === "none" ? "" : `scale(${scaleX},${scaleY})`,
    transform === "none" ? "" : transform,
  ];
  const { a, b, c, d } = new DOMMatrix(functions.join(" ").trim());
  return new DOMMatrix([a, b, c, d, 0, 0]);
}

/** The upright rectangle around a transformed one. */
export const transformRect = (matrix: DOMMatrix, { left, top, right, bottom }: DOMRect): DOMRect =>
  new DOMQuad(
    matrix.transformPoint({ x: left, y: top }),
    matrix.transformPoint({ x: right, y: top }),
    matrix.transformPoint({ x: right, y: bottom }),
    matrix.transformPoint({ x: left, y: bottom }),
  ).getBounds();
