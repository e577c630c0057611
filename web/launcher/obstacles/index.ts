// Why a page cannot reach its bridge, in words for the human.

export const notRunning = (bridge: string) =>
  `No bridge answers at ${bridge}. Start one with \`aiti serve\`; this page connects by itself.`;

export const mixedContent = (bridge: string) =>
  `An https page may not connect to ${bridge}. Serve the bridge over https, or on localhost.`;

export function policyObstacle({ effectiveDirective }: SecurityPolicyViolationEvent, bridge: string): string {
  const { origin } = new URL(bridge);
  const source = effectiveDirective === "connect-src" ? `${origin} ${origin.replace("http", "ws")}` : origin;
  return (
    `This page's Content-Security-Policy blocks the bridge. Add ${source} to ${effectiveDirective}, ` +
    "open the app through `aiti proxy URL`, or use aiti's browser extension (`aiti setup extension`)."
  );
}

export async function permissionObstacle(): Promise<string | undefined> {
  if (/^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(location.hostname)) return undefined;
  // Browsers have used both names.
  for (const name of ["loopback-network", "local-network-access"]) {
    const permission = await navigator.permissions?.query({ name: name as PermissionName }).catch(() => {});
    if (permission?.state !== "denied") continue;
    const remedy = isSecureContext ? "Allow it in the site's settings" : "Open the site over https";
    return `The browser denies this site Local Network Access, which the bridge needs. ${remedy}, or open it through \`aiti proxy URL\`.`;
  }
  return undefined;
}
