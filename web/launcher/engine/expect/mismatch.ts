/** Why an expectation does not hold at one look. */
export interface Mismatch {
  /** What was expected, and what is there instead. */
  found: string;
  /** aiti could not tell whether it holds. */
  isUnknown?: boolean;
  /** No waiting can mend it. */
  isFinal?: boolean;
}
