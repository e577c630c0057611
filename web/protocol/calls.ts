// A page's requests and responses by name.

import type { PageRequest, PageResponse } from "./index.ts";

export type Op = PageRequest["op"];
export type RequestOf<Name extends Op> = Extract<PageRequest, { op: Name }>["args"];
export type ResponseOf<Name extends Op> = Extract<PageResponse, { op: Name }>["value"];
