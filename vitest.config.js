export default {
  test: {
    include: ["tests/**/*.test.js"],
    exclude: ["**/node_modules/**"],
    setupFiles: ["tests/support/each-file.js"],
    maxWorkers: 2,
    // These only bound a hang: tests wait on conditions, on machines of any speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
};
