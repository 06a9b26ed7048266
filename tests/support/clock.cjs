// Loaded before a process under test, and the hosts that it starts. It takes its orders from the files that `Clock`
// writes beside it.
const childProcess = require('node:child_process');
const { existsSync, readFileSync, rmSync } = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { join } = require('node:path');

/** A deadline up to this long is left to real time, since it may be for a request that is about to be answered. */
const LONGEST_SHORT_TIMER_MS = 5000;
const OFFSET_FILE = join(__dirname, 'offset');
const PASS_FILE = join(__dirname, `pass-${process.pid}`);

const numberIn = (file) => Number(readFileSync(file, 'utf8'));
let wallOffsetMs = numberIn(OFFSET_FILE);
let passedMs = 0;

const realNow = Date.now;
Date.now = () => realNow() + wallOffsetMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [Date.now()], newTarget),
});

const realSteadyNow = performance.now.bind(performance);
performance.now = () => realSteadyNow() + passedMs;

/** The long timers of the global `setTimeout` that have yet to fire. */
const longTimers = new Map();
const { setTimeout: realSetTimeout, clearTimeout: realClearTimeout } = globalThis;

function setLongTimeout(callback, ms, ...args) {
  function fire() {
    longTimers.delete(timer);
    callback.apply(timer, args);
  }
  const timer = realSetTimeout(fire, ms);
  const track = () => longTimers.set(timer, { dueAt: performance.now() + ms, fire });
  const refresh = timer.refresh.bind(timer);
  timer.refresh = () => {
    if (longTimers.has(timer)) track();
    return refresh();
  };
  track();
  return timer;
}
globalThis.setTimeout = new Proxy(realSetTimeout, {
  apply: (_target, _this, args) => (args[1] > LONGEST_SHORT_TIMER_MS ? setLongTimeout : realSetTimeout)(...args),
});
globalThis.clearTimeout = (timer) => {
  longTimers.delete(timer);
  realClearTimeout(timer);
};

function pass(ms) {
  passedMs += ms;
  for (const [timer, { dueAt, fire }] of [...longTimers].sort(([, a], [, b]) => a.dueAt - b.dueAt)) {
    // One that fired before it may have cleared it.
    if (dueAt > performance.now() || !longTimers.has(timer)) continue;
    realClearTimeout(timer);
    fire();
  }
}

setInterval(() => {
  wallOffsetMs = numberIn(OFFSET_FILE);
  if (!existsSync(PASS_FILE)) return;
  pass(numberIn(PASS_FILE));
  rmSync(PASS_FILE);
}, 50).unref();

const { spawn } = childProcess;
childProcess.spawn = (file, args, options) =>
  spawn(file, file === process.execPath ? ['--require', __filename, ...args] : args, options);
syncBuiltinESMExports();
