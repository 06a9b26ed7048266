import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeInChromium, type OpenPage } from '../../browser/browser.ts';
import { type Stack, startStack } from '../../support/stack.ts';
import { interleaved, median, report } from '../measure.ts';
import type { Client } from '../terminal/client.ts';
import { MB, residentMb, WITHOUT_PROC } from '../terminal/usage.ts';
import { echoMs, startEcho } from '../terminal/workloads.ts';
import { type Address, download, keepDownloading } from './download.ts';
import type { LineShape } from './line.ts';
import { FILE_BYTES, type Setting, startSetting } from './setting.ts';

const LINES = {
  loopback: undefined,
  '80 ms': { roundTripMs: 80 },
  '80 ms and 20 Mbit/s': { roundTripMs: 80, bytesPerSecond: 2.5 * MB },
} satisfies Record<string, LineShape | undefined>;
const MODULES = 300;
/** Longer than a preview keeps an idle connection, so that every load opens its own. */
const COOL_MS = 2000;
const SAMPLE_MS = 20;
const KEY_GAP_MS = 150;
/** A download has reached its pace before the first key. */
const [RAMP_MS, TYPING_MS] = [1500, 5000];

let stack: Stack;
beforeAll(async () => {
  stack = await startStack({ repos: [] });
});
afterAll(() => stack?.close());

/** For one test. */
function settingOn(line: keyof typeof LINES): Promise<Setting> {
  return startSetting(stack, LINES[line], (close) => onTestFinished(async () => void (await close())));
}

const at = (address: Address, path: string): Address => ({ ...address, url: address.url + path });

async function mbPerSecond(address: Address): Promise<number> {
  const { bytes, seconds } = await download(address);
  expect(bytes).toBe(FILE_BYTES);
  return bytes / MB / seconds;
}

test.for(['preview', 'file', 'forward'] as const)('100 MB through a %s', async (way, { skip }) => {
  if (WITHOUT_PROC) return skip(WITHOUT_PROC);
  // Memory that an earlier test made it take would hide this one's.
  await stack.restartServer();
  const setting = await settingOn('loopback');
  const address = way === 'file' ? setting.file : at(await setting[way](), '/file');
  const pids = [stack.server, setting.machine.runner].map((each) => Number(each?.child.pid));
  const sizes = () => pids.map((pid) => residentMb([pid]));
  const before = sizes();
  let peaks = before;
  const sampler = setInterval(() => {
    peaks = sizes().map((size, index) => Math.max(size, peaks[index]));
  }, SAMPLE_MS);
  const { farhand, ssh } = await interleaved({
    farhand: () => mbPerSecond(address),
    ssh: () => mbPerSecond(at(setting.ssh, '/file')),
  }).finally(() => clearInterval(sampler));

  const rates = `${farhand.toFixed(0)} MB/s, ${ssh.toFixed(0)} MB/s`;
  report(`100 MB through a ${way}, against ssh -L`, farhand / ssh, { atLeast: 0.5, aim: 1 }, rates);
  const [server, runner] = peaks.map((peak, index) => peak - before[index]);
  const growths = `the server ${server.toFixed(0)} MB, the runner ${runner.toFixed(0)} MB, at their peaks over all rounds`;
  report(`100 MB through a ${way}, MB of growth`, server + runner, { atMost: 64 }, growths);
});

/** From the start of the navigation until every module has run, in a context that has cached nothing. */
async function loadMs(openPage: OpenPage, { url, headers }: Address): Promise<number> {
  const page = await openPage();
  const [name, value] = headers?.cookie.split('=') ?? [];
  if (name) await page.context().addCookies([{ name, value, url: new URL(url).origin }]);
  await sleep(COOL_MS);
  await page.goto(url, { timeout: 120_000 });
  const { modules, ms } = await page.evaluate(() => window.loaded);
  await page.context().close();
  expect(modules).toBe(MODULES);
  return ms;
}

describeInChromium(`a page of ${MODULES} small modules`, (openPage) => {
  test.for([
    ['loopback', '/'],
    ['80 ms', '/'],
    ['loopback', '/no-keep-alive/'],
  ] as const)('on %s, at %s', async ([line, path]) => {
    const setting = await settingOn(line);
    const load = (address: Address) => () => loadMs(openPage, at(address, path));
    const { ssh, ...ours } = await interleaved({
      preview: load(await setting.preview()),
      forward: load(await setting.forward()),
      ssh: load(setting.ssh),
    });
    const [target, server] = path === '/' ? [{ atMost: 2 }, ''] : [undefined, ' without keep-alive'];
    for (const [way, ms] of Object.entries(ours)) {
      const measure = `${MODULES} modules${server} through a ${way} (${line}), against ssh -L`;
      report(measure, ms / ssh, target, `${ms.toFixed(0)} ms, ${ssh.toFixed(0)} ms`);
    }
  });
});

/** Types at a person's pace, idle and during a download. */
function typist(shell: Client, address: Address) {
  const rates: number[] = [];
  async function idle(): Promise<number> {
    const times: number[] = [];
    for (const endAt = performance.now() + TYPING_MS; performance.now() < endAt; await sleep(KEY_GAP_MS))
      times.push(await shell.time('k', 'k'));
    return median(times);
  }
  async function loaded(): Promise<number> {
    const [bytes, ms] = await Promise.all([keepDownloading(address, RAMP_MS + TYPING_MS), sleep(RAMP_MS).then(idle)]);
    expect(bytes).toBeGreaterThan(0);
    rates.push(bytes / MB / ((RAMP_MS + TYPING_MS) / 1000));
    // These come back once the line has emptied.
    await echoMs(shell, 3, KEY_GAP_MS);
    return ms;
  }
  const describe = (loadedMs: number, idleMs: number): string =>
    `${loadedMs.toFixed(2)} ms, ${idleMs.toFixed(2)} ms, while ${median(rates).toFixed(1)} MB/s came`;
  return { idle, loaded, describe };
}

test.for(['loopback', '80 ms and 20 Mbit/s'] as const)('key echo during a download, on %s', async (line) => {
  const setting = await settingOn(line);
  const shells = [await startEcho(await setting.farhandShell()), await startEcho(setting.sshShell)];
  for (const shell of shells) await echoMs(shell, LINES[line] ? 20 : 500, 0);
  const [ours, theirs] = [typist(shells[0], setting.file), typist(shells[1], at(setting.ssh, '/file'))];
  const ms = await interleaved({
    idle: ours.idle,
    loaded: ours.loaded,
    sshIdle: theirs.idle,
    sshLoaded: theirs.loaded,
  });
  const measure = `key echo p50 during a download (${line}), against idle`;
  report(measure, ms.loaded / ms.idle, { atMost: 2 }, ours.describe(ms.loaded, ms.idle));
  report(`ssh's own ${measure}`, ms.sshLoaded / ms.sshIdle, undefined, theirs.describe(ms.sshLoaded, ms.sshIdle));
});
