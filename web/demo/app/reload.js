// Reloads the page when one of the demo's files changes.
(async () => {
  // Taken before aiti's launcher loads, so that this polling stays out of the requests that an agent reads.
  const plainFetch = window.fetch.bind(window);
  let known;
  for (;;) {
    const response = await plainFetch("version", { cache: "no-store" }).catch(() => undefined);
    // A static host has no such route, and no files that change.
    if (response?.status === 404) return;
    const version = response?.ok ? await response.text().catch(() => known) : known;
    known ??= version;
    if (version !== known) return location.reload();
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
})();
