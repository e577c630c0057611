/** A text for each media type. That of `PICTURE` is base64. */
export type ClipboardContent = Record<string, string>;

/** The one binary type that browsers put on a clipboard. */
export const PICTURE = "image/png";

/** What an agent has copied. The system's clipboard belongs to the human, so it is neither read nor written. */
export class OwnClipboard {
  /** The last that was copied in this document. */
  written: ClipboardContent = {};

  async read(): Promise<ClipboardContent> {
    return this.written;
  }

  write(content: ClipboardContent): void {
    this.written = content;
  }
}
