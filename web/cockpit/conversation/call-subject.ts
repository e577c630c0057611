// The few words of a call's arguments that say what it was about.

/** What a step or a call aims at, the most telling first. Text that is entered may be a secret, and is left out. */
const SUBJECTS = ["cmd", "query", "pattern", "name", "label", "text", "selector", "ref", "role", "url"];

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function inWords(args: unknown): string {
  if (!isObject(args)) return "";
  if (Array.isArray(args.steps)) return args.steps.map(inWords).filter(Boolean).join(", ");
  // codex-acp wraps the arguments of an MCP call.
  if (isObject(args.arguments)) return inWords(args.arguments);
  const subject = SUBJECTS.map((key) => args[key]).find((value) => typeof value === "string");
  return [args.do, subject].filter((word) => typeof word === "string").join(" ");
}

/** Empty for arguments that are no JSON, such as long ones that were cut. */
export function subjectOf(input: string): string {
  try {
    return inWords(JSON.parse(input));
  } catch {
    return "";
  }
}
