import type { Fields } from "./fields.ts";

export interface Component {
  name: string;
  /** Such as its key. */
  remark?: string;
  /** `props`, `state` and their like. A part that is undefined is not shown. */
  parts: Fields;
}

export interface Store {
  /** Tells whether two components use the same store. */
  identity: unknown;
  name: string;
  library: string;
  state: unknown;
}

/** What a framework tells of an element. */
export interface Owners {
  framework: string;
  /** Innermost first. */
  components: Component[];
  stores: Store[];
  /** What this build or version keeps from aiti. */
  limit?: string;
}
