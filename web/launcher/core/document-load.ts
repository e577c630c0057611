// How a document itself was loaded. A server's error page looks like any other page.

export const documentLoad = (timing: Performance = performance) =>
  timing.getEntriesByType("navigation")[0] as PerformanceNavigationTiming | undefined;

/** The load of a document that came with an error status. Safari does not tell the status. */
export function failedLoad(timing?: Performance): PerformanceNavigationTiming | undefined {
  const load = documentLoad(timing);
  return load && load.responseStatus >= 400 ? load : undefined;
}

/** The time from when the page's HTML came until `at`, in ms. */
export const pageAge = (at = performance.now()) => at - (documentLoad()?.responseStart ?? 0);
