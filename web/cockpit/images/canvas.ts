// Decoding, scaling and encoding, so that any image fits what the bridge and the agents take.

/** The bridge's limits, from `src/limits.rs`. */
export const MOST_IMAGES = 6;
export const LONGEST_SIDE = 2000;
const MOST_BYTES = 1 << 20;

const JPEG_QUALITIES = [0.92, 0.8, 0.65];
const SHRINKING = 0.8;

export function blankCanvas(width: number, height: number): CanvasRenderingContext2D {
  const size = { width: Math.max(1, Math.round(width)), height: Math.max(1, Math.round(height)) };
  const context = Object.assign(document.createElement("canvas"), size).getContext("2d") as CanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  return context;
}

export function scaled(picture: HTMLImageElement | HTMLCanvasElement, scale: number): CanvasRenderingContext2D {
  const context = blankCanvas(picture.width * scale, picture.height * scale);
  context.drawImage(picture, 0, 0, context.canvas.width, context.canvas.height);
  return context;
}

export function fillBehind(context: CanvasRenderingContext2D, colour: string): void {
  Object.assign(context, { globalCompositeOperation: "destination-over", fillStyle: colour });
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
}

/** An `<img>` turns a photo as its EXIF data says, and runs no script of an SVG and fetches nothing for it. */
export function decode(url: string): Promise<HTMLImageElement> {
  return new Promise((resolve, reject) => {
    const image = new Image();
    Object.assign(image, { onload: () => resolve(image), onerror: reject, src: url });
  });
}

export function dataUrlOf(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    Object.assign(reader, { onload: () => resolve(reader.result as string), onerror: () => reject(reader.error) });
    reader.readAsDataURL(blob);
  });
}

/** In base64. PNG keeps text sharp, so JPEG is for a picture that is one already or would be too large. */
export async function encode(canvas: HTMLCanvasElement, isPhoto: boolean): Promise<string> {
  for (const quality of isPhoto ? JPEG_QUALITIES : [undefined, ...JPEG_QUALITIES]) {
    const type = quality ? "image/jpeg" : "image/png";
    const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, type, quality));
    if (!blob) throw new Error("The browser could not encode the image.");
    if (blob.size <= MOST_BYTES) return (await dataUrlOf(blob)).split(",")[1] ?? "";
  }
  return encode(scaled(canvas, SHRINKING).canvas, true);
}
