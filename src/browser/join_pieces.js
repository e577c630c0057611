// Draws a screenshot's pieces into one picture. It runs in an isolated world, where the page cannot see their pixels.
async ({ pieces, area, width, height, type, quality }) => {
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  // Whole pixels, or a seam would show between two pieces.
  const across = (x) => Math.round(((x - area.x) * width) / area.width);
  const down = (y) => Math.round(((y - area.y) * height) / area.height);
  for (const { png, place } of pieces) {
    const bytes = Uint8Array.fromBase64?.(png) ?? Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
    const [left, top] = [across(place.x), down(place.y)];
    const size = [across(place.x + place.width) - left, down(place.y + place.height) - top];
    context.drawImage(await createImageBitmap(new Blob([bytes])), left, top, ...size);
  }
  const reader = new FileReader();
  reader.readAsDataURL(await canvas.convertToBlob({ type, quality }));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return reader.result;
};
