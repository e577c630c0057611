// When a stream of updates may next be drawn.

const TYPING_MS = 500;
/** While the human types, most frames are left to the keys. */
const GAP_WHILE_TYPING_MS = 120;

let typedAt = Number.NEGATIVE_INFINITY;
let drawnAt = Number.NEGATIVE_INFINITY;

export function followTyping(): void {
  addEventListener("input", ({ timeStamp }) => {
    typedAt = timeStamp;
  });
}

/** The first update after a pause is drawn in the very next frame. */
export function drawSoon(draw: () => void): void {
  const inNextFrame = () =>
    requestAnimationFrame((now) => {
      drawnAt = now;
      draw();
    });
  const now = performance.now();
  const wait = now - typedAt < TYPING_MS ? drawnAt + GAP_WHILE_TYPING_MS - now : 0;
  if (wait > 0) setTimeout(inNextFrame, wait);
  else inNextFrame();
}
