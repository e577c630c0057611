// The modules of OpenClaw that the plugins import, as far as they use them.

declare module "openclaw/plugin-sdk/gateway-runtime" {
  export function callGatewayFromCli(
    method: string,
    options: { json: true; timeout: string },
    params: object,
    extra: { progress: false; scopes: string[] },
  ): Promise<unknown>;
}

declare module "openclaw/plugin-sdk/acp-runtime-backend" {
  export class AcpRuntimeError extends Error {
    constructor(code: string, message: string);
  }
  export function registerAcpRuntimeBackend(backend: { id: string; runtime: object }): void;
  export function unregisterAcpRuntimeBackend(id: string): void;
}
