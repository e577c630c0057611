/** A Content-Security-Policy violation as one line, with the directive to change. */
export function describeViolation(violation: SecurityPolicyViolationEvent): string {
  const { disposition, effectiveDirective, blockedURI, target } = violation;
  const element = (target as Element | null)?.localName;
  const what = blockedURI === "inline" ? `inline code${element ? ` of <${element}>` : ""}` : blockedURI;
  const verb = disposition === "enforce" ? "blocked" : "would block";
  return `The page's Content-Security-Policy ${verb} ${what} (${effectiveDirective})`;
}
