import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { appendJournal } from '../host/journal.ts';
import { History } from '../sessions/history.ts';
import { DialogWatch } from './dialog-watch.ts';

it('takes no approval that has just been answered for a dialog, however long ago its last look was', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'farhand-dialog-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const journal = join(folder, 'journal');
  writeFileSync(journal, '');
  const history = new History({ journal });
  const watch = new DialogWatch({
    pressedAt: 0,
    history: () => history.catchUp(),
    engine: { status: () => ({ activity: 'waiting' }) },
    screen: async () => ({ text: 'Do you want to create note?' }),
  });
  const look = (now) => watch.look({ now, state: { outputAt: 0 } }).then(() => watch.dialog?.screen);

  appendJournal(journal, { type: 'ask', id: 'a' });
  expect(await look(Date.now())).toBeUndefined();
  const answeredAt = Date.now() + 60_000;
  appendJournal(journal, { type: 'settled', id: 'a' }, answeredAt);
  expect(await look(answeredAt + 50)).toBeUndefined();
  expect(await look(answeredAt + 2000)).toBe('Do you want to create note?');
});
