// What a secret looks like in text, for the page and the bridge alike: src/redact/patterns.json is a copy of this.
// Rust's engine has no lookaround, so exceptions are patterns of their own. JavaScript's engine backtracks, so nothing
// that can fail may follow an unbounded repetition that could also begin a match.

export interface Rule {
  /** Ignores case. The match begins with group 1, which stays; group 2 follows it and is the secret. */
  find: string;
  /** Respects case. A group 2 that matches is no secret. */
  unless?: string;
}

const { raw } = String;

const KEY_KINDS = "api|private|secret|access|signing|encryption|license|master|auth|session|app|client|subscription";
const CODE_KINDS =
  "verification|security|auth[a-z]{0,10}|access|recovery|backup|one[-_ ]?time|otp|[m2]fa|factor|sms|digit|login";

/** How the name of a secret ends. */
export const NAME =
  "(?:pass(?:w(?:or)?d|phrase|code)|pwd|secret|token|credentials?|authorization|cookie|jwt|otp|cv[vc]|密码|验证码|" +
  raw`(?:${KEY_KINDS})[-_ ]?key|(?:${CODE_KINDS})[-_ ]?code|c(?:ard|c)[-_ ]?(?:num(?:ber)?|csc)|(?:\b|_)pin)` +
  raw`(?:[-_]?(?:confirm(?:ation)?|\d))?`;

/** Ignores case. What says that a secret is absent, or is masked already: it helps whoever looks for the bug. */
export const HARMLESS =
  raw`^(?:[!-/:-@{}]{0,3}$|\*\*\*|[,:;.?)]* |(?:bearer )?(?:undefined|null|none|true|false|include|omit|same-origin|` +
  "is|was|not|must|at|too|missing|required|invalid|expired|refreshed|saved)(?: |[.!]?$)|•)";

const WORD = "[A-Za-z][a-z]{0,14}|[A-Z_]{1,15}";
/** Up to four joined words, a small number, a date or a path. */
const ORDINARY = raw`^(?:(?:${WORD})(?:[_./@A-Z-][a-z]{1,14}){0,3}[.!*]?$|\d{1,5}$|\d{4}-\d\d-|/)`;
const TOKEN = raw`([\w.~+/!@#$%^*-]{6,}={0,2})`;
const PARAMETER_VALUE = raw`(?:\]|%5D)?(?:=|%3D))([^\s&#"'<\\,;]+)`;
const PARAMETER_START = raw`((?:[?&#;\[]|%3F|%26|%5B)`;
/** A word's start, also after an escape of JSON or of a URL. */
const START = raw`(\b|\\[nt]|%\w\w)`;
/** From a name to its value, in code and JSON, or where `value` or `content` follows the name as in HTML. */
const ASSIGNED = raw`(${NAME}(?:\\*["']\]?(?:,? ?\\*"?(?:value|content)\\*"?)?)? ?(?::|=>?) ?`;

/** Group 2 is a secret only if its check digit is right. */
export const CARD = raw`(^|[^\w.-]|\\n)((?:2[2-7]|3[47]|4\d|5[1-5]|6[025])(?:[ -]?\d){13,14})\b`;

export const SHAPES: Rule[] = [
  { find: raw`(PRIVATE KEY-----)([\w+/=\s\\]{40,})` },
  { find: raw`(//)([^\s/?#"<\\]{1,500})@` },
  // The bridge's own agent token.
  { find: raw`(/t/)([\w-]{32,})`, unless: "^[a-z]*-[a-z-]*$" },
  { find: raw`${START}(eyJ[\w-]{8,}(?:\.[\w-]+){0,4})`, unless: "^[^.]*$" },
  {
    find: raw`${START}((?:[sr]k_(?:live|test)_|sk-|whsec_|gh[pousr]_|github_pat_|glpat-|npm_|xox[a-z]-|AKIA|AIza)[\w-]{16,})`,
    unless: "^[a-z_-]*$",
  },
  { find: raw`(\bBearer )${TOKEN}`, unless: ORDINARY },
  { find: raw`(\bBasic )([a-z\d+/]{12,}=*)`, unless: ORDINARY },
  { find: `${PARAMETER_START}(?:pw|pass)${PARAMETER_VALUE}` },
  // These also name ordinary things, as in `?key=price`, so the value decides.
  { find: `${PARAMETER_START}(?:key|code|sig|auth|session|sid)${PARAMETER_VALUE}`, unless: ORDINARY },
  { find: `((?:signature|sess(?:ion)?[-_]?id|verifier)${PARAMETER_VALUE}`, unless: ORDINARY },
];

/** These match only where `NAME` does. */
export const NAMED: Rule[] = [
  { find: raw`(cookie: )((?:; |[^\s"'\\])+)`, unless: "^[^=]*$" },
  { find: raw`(authorization: (?:Bearer|Basic|Token) )([^\s"'\\,]+)` },
  { find: raw`${ASSIGNED}")((?:[^"\\\n]|\\.)+)` },
  { find: raw`${ASSIGNED}')((?:[^'\\\n]|\\.)+)` },
  // In JSON that is itself a string, such as the body in a logged request.
  { find: raw`${ASSIGNED}\\+")((?:[^"\\\n]|\\\\\\.|\\[^"])+)` },
  { find: `(${NAME}${PARAMETER_VALUE}` },
  { find: raw`((?:passw(?:or)?d|api[-_]?key): )([^\s"'\\,;\[{}]+)` },
  { find: `(${NAME}: )${TOKEN}`, unless: `^(?:${WORD})[.!]?$` },
  { find: raw`(${NAME}(?: = | is | |:|\\*["'], ?\\*["']))${TOKEN}`, unless: ORDINARY },
  { find: raw`((?:cv[vc]|otp|\bpin|passcode):? |${NAME}\\*": ?)(\d{3,})` },
];
