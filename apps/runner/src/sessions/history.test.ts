import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { sessionFiles } from '../state/layout.ts';
import { History } from './history.ts';

it('waits for a new host through a sleep, and gives up when its own time has passed', () => {
  const home = mkdtempSync(join(tmpdir(), 'farhand-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  onTestFinished(() => void vi.restoreAllMocks());
  const files = sessionFiles(home, crypto.randomUUID());
  mkdirSync(dirname(files.journal), { recursive: true });
  const record = { createdAt: Date.now() };
  const history = new History(files, record);

  vi.spyOn(Date, 'now').mockReturnValue(record.createdAt + 8 * 3_600_000);
  expect(history.settle(record, false).exit).toBeUndefined();
  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 16_000);
  expect(history.settle(record, false).exit).toMatchObject({ type: 'exit' });
});
