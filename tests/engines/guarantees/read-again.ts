import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { engineOfSession } from '../../../apps/runner/src/engines/lookup.ts';
import { sessionFiles } from '../../../apps/runner/src/state/layout.ts';
import { deriveEvents } from '../../../apps/runner/src/timeline/derive.ts';
import { Progress } from '../../../apps/runner/src/timeline/progress.ts';
import type { Stack } from '../../support/stack.ts';

/** What a daemon that had never run would make of a session's files. */
async function deriveAll(home: string, id: string) {
  const files = sessionFiles(home, id);
  const record = JSON.parse(readFileSync(files.record, 'utf8'));
  const events = [];
  for (let step = { progress: Progress.parse({}), more: true, events: [] }; step.more; events.push(...step.events))
    step = await deriveEvents({ files, record, engine: engineOfSession(record) }, step.progress, Date.now());
  return events;
}

const ofTurns = (events) =>
  events.filter(({ type }) => /^turn\.(started|ended)/.test(type)).map(({ type, at, data }) => ({ type, at, data }));

/**
 * The server has each turn once, and the same ones as when all is read again. Such a reading matches only the latest
 * messages to their turns, so only the last `count` turns are compared whole.
 */
export async function expectSameTurnsFromTheTop({ machine, api }: Stack, id: string, count: number): Promise<void> {
  const stored = ofTurns(await api.events(id));
  const expected = stored.map(({ data, ...event }, index) => {
    const { messageId: _, ...rest } = data;
    return { ...event, data: index < stored.length - 2 * count ? rest : data };
  });
  // A step that holds a fresh approval is put off for a moment.
  await expect.poll(async () => ofTurns(await deriveAll(machine.home, id))).toMatchObject(expected);
}
