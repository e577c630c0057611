/** A text for each media type. */
export type ClipboardContent = Record<string, string>;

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
