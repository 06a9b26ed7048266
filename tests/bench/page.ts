import { loadavg } from 'node:os';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeInChromium, expectText, linkStatus, signIn, timeline } from '../browser/browser.ts';
import { Transcript } from '../browser/transcript.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { median } from './measure.ts';

const EVENTS_PER_TURN = 8;
const [SHORT_EVENTS, LONG_EVENTS, STEP_EVENTS] = [1000, 100_000, 9000];
const OPENINGS = 9;
const MOST_OPENING_RATIO = 1.5;
/** Of the DOM and the heap, between the first step, when each window has filled, and the last. */
const MOST_GROWTH = 1.25;

/** A prompt, a call with its result, and two replies; each of the three from the model also reports its usage. */
function writeTurns(transcript: Transcript, from: number, to: number): Transcript {
  for (let event = from + EVENTS_PER_TURN; event <= to; event += EVENTS_PER_TURN) {
    transcript.prompt(`Run check ${event}`).reply('Running it **now**, with `npm test`.');
    transcript.call(`call${event}`, 'Bash', { command: 'npm test' }).result(`call${event}`, 'ok\n'.repeat(100));
    transcript.reply(`- all passed\n- finished at ${event}.`);
  }
  return transcript;
}

async function measureSize(page: Page): Promise<{ elements: number; heapMb: number }> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devtools.send('Runtime.getHeapUsage');
  await devtools.detach();
  const elements = await page.evaluate(() => document.querySelectorAll('*').length);
  return { elements, heapMb: Math.round(usedSize / 1e5) / 10 };
}

describeInChromium('the session page', (openPage) => {
  let stack: Stack;
  let long: Transcript;

  beforeAll(async () => {
    stack = await startStack();
    long = writeTurns(new Transcript(stack), 0, SHORT_EVENTS);
  });
  afterAll(() => stack?.close());

  async function visit(id: string): Promise<Page> {
    const page = await openPage();
    await signIn(page, stack);
    await page.goto(`${stack.url}/sessions/${id}`);
    await expectText(linkStatus(page)).toBe('Following');
    return page;
  }

  it('stays bounded while it follows 100,000 events, and then opens them quickly', async () => {
    const id = await long.watch(SHORT_EVENTS);
    const [atEnd, back] = [await visit(id), await visit(id)];
    await timeline(back).evaluate((box) => box.scrollBy(0, -1000));
    const samples = [];
    for (let events = SHORT_EVENTS + STEP_EVENTS; events <= LONG_EVENTS; events += STEP_EVENTS) {
      writeTurns(long, events - STEP_EVENTS, events);
      await expectText(atEnd.locator('.event:last-child')).toContain(`finished at ${events}.`);
      await back.getByText('Show newer').waitFor();
      samples.push({ events, atEnd: await measureSize(atEnd), back: await measureSize(back) });
    }
    console.info(samples.map((sample) => JSON.stringify(sample)).join('\n'));
    for (const page of [atEnd, back]) await page.context().close();
    for (const reader of ['atEnd', 'back']) {
      for (const measure of ['elements', 'heapMb']) {
        const [first, ...later] = samples.map((sample) => sample[reader][measure]);
        expect(Math.max(...later) / first, `${reader} ${measure}`).toBeLessThan(MOST_GROWTH);
      }
    }

    // It opens those 100,000 events about as quickly as 1,000.
    const short = writeTurns(new Transcript(stack), 0, SHORT_EVENTS);
    const sessions = [
      { id: await short.watch(SHORT_EVENTS), events: SHORT_EVENTS, times: [] as number[] },
      { id: await long.watch(LONG_EVENTS), events: LONG_EVENTS, times: [] as number[] },
    ];
    const page = await visit(sessions[0].id);
    for (let round = 0; round < OPENINGS; round++) {
      for (const { id, events, times } of round % 2 ? sessions.toReversed() : sessions) {
        await page.goto(`${stack.url}/sessions/${id}`, { waitUntil: 'commit' });
        const drawn = (last: string) =>
          document.querySelector('.event:last-child')?.textContent?.includes(last) && performance.now();
        times.push(Number(await (await page.waitForFunction(drawn, `finished at ${events}.`)).jsonValue()));
      }
    }
    const [shortMs, longMs] = sessions.map(({ times }) => Math.round(median(times)));
    console.info({ shortMs, longMs, ratio: longMs / shortMs, loadAverage: loadavg()[0] });
    expect(longMs / shortMs).toBeLessThanOrEqual(MOST_OPENING_RATIO);
  });
});
