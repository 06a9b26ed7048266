// Loaded before a server under test. See `withoutIntervalsFrom` in `clock.ts`.
const shortestMs = Number(process.env.FARHAND_TEST_NO_INTERVALS_FROM_MS);
const realSetInterval = globalThis.setInterval;
globalThis.setInterval = (callback, ms, ...args) =>
  realSetInterval(ms >= shortestMs ? () => {} : callback, ms, ...args);
