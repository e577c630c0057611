/** The path of the aiti binary for this system. Throws if the package has none. */
export function binaryPath(): string;
