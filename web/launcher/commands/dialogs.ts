import type { Call, Host } from "../host.ts";

/**
 * Accepts the dialogs that come up during `work`, and returns a sentence for each. If another running call answers
 * them already, perhaps by dismissing, they stay that call's to answer and to report.
 */
export async function acceptingDialogs<T>(call: Call, host: Host, work: () => T | Promise<T>) {
  const otherAnswer = host.dialogs.answerWith("accept");
  if (otherAnswer !== null && !call.carried) {
    host.dialogs.answerWith(otherAnswer);
    return { result: await work(), dialogs: [] };
  }
  const release = () => host.dialogs.answerWith(null);
  // The work may never end.
  call.signal.addEventListener("abort", release);
  try {
    return { result: await work(), dialogs: host.dialogs.take() };
  } finally {
    if (!call.signal.aborted) {
      release();
      // Those of a failure are in the page's log.
      host.dialogs.take();
    }
  }
}
