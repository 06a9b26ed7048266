import { AskOutcome, type EventBody } from '@farhand/protocol';
import type { JournalEntry, SessionRecord } from '../host/contract.ts';
import { askCard } from './ask-card.ts';

/** The event of a journal entry that needs nothing else to be understood. */
export function eventOfEntry(entry: JournalEntry, { cwd }: SessionRecord): EventBody | undefined {
  switch (entry.type) {
    case 'setup':
      return { type: 'setup.started', data: { command: entry.command, cwd } };
    case 'setupEnded':
      return {
        type: 'setup.finished',
        data: { command: entry.command, exitCode: entry.exitCode, output: entry.output },
      };
    case 'task':
      return { type: 'task.requested', data: entry.change };
    case 'notice':
      return { type: 'notice', data: { code: entry.code, text: entry.text } };
    case 'ask':
      return { type: 'ask.raised', data: askCard(entry) };
    case 'settled':
      return { type: 'ask.settled', data: AskOutcome.parse(entry) };
    default:
      return undefined;
  }
}
