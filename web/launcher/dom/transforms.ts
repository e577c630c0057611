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
export function transformRect({ a, b, c, d, e, f }: DOMMatrix, { left, top, width, height }: DOMRect): DOMRect {
  // `DOMQuad` and `transformPoint` would make a dozen objects for each control of a snapshot.
  const [across, down] = [Math.abs(width), Math.abs(height)];
  return new DOMRect(
    a * left + c * top + e + Math.min(a * across, 0) + Math.min(c * down, 0),
    b * left + d * top + f + Math.min(b * across, 0) + Math.min(d * down, 0),
    Math.abs(a * across) + Math.abs(c * down),
    Math.abs(b * across) + Math.abs(d * down),
  );
}
