import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { readJournal } from './journal.ts';
import { JournalWriter } from './journal-writer.ts';

it('keeps what happened, in order, while it cannot write, and refuses what has yet to', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'farhand-journal-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  const path = join(folder, 'journal');
  const journal = new JournalWriter(path, () => {});

  journal.note({ type: 'typed', id: 'first' });
  journal.note({ type: 'hook', name: 'Stop', payload: {} });
  expect(() => journal.commit({ type: 'typing', id: 'second', text: '' })).toThrow();
  expect(logged).toHaveBeenCalledOnce();

  writeFileSync(path, '');
  await journal.drained();
  expect(readJournal(path, 0).map(({ entry }) => entry.type)).toEqual(['typed', 'hook']);
});
