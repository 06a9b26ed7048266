import { statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from '@farhand/protocol';
import { readPart } from '../../../os/files.ts';
import { asString, parseEntry } from '../../../transcripts/json.ts';
import type { RecordEntry } from '../../acp-contract.ts';
import { endOf } from './end-of.ts';
import { describeCall } from './tool-view.ts';

/** About two screens. */
const KEPT_CHARACTERS = 8000;
const RESULT_CHARACTERS = 600;
const HISTORY_BYTES = 1024 * 1024;
const EMPTY = 'Nothing has been said yet.';

const plain = (text: string): string =>
  maskSecrets(stripVTControlCharacters(text))
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .trim();

function inWords(entry: RecordEntry): string {
  switch (entry.type) {
    case 'prompt':
      return `\n> ${plain(entry.said ?? entry.text).replaceAll('\n', '\n> ')}`;
    case 'reply':
      return `\n${plain(entry.text)}`;
    case 'call':
      return `\n* ${plain(describeCall(entry))}`;
    case 'result':
      return endOf(plain(`${entry.isError ? 'Failed: ' : ''}${entry.output}`), RESULT_CHARACTERS).replace(
        /^(?=.)/gm,
        '  ',
      );
    case 'end': {
      const stopReason = asString(entry.result?.stopReason);
      if (entry.goesOn || stopReason === 'end_turn') return '';
      if (entry.cancelled || stopReason === 'cancelled') return '\n[Interrupted]';
      return `\n[Failed: ${plain(entry.error?.message ?? stopReason)}]`;
    }
    default:
      return '';
  }
}

/** The end of the conversation as masked text, which stands in for a screen. */
export class ConversationText {
  #text = '';
  /** The reply that is being written. Its pieces are masked already. */
  #writing = '';

  startFrom(record: string): void {
    const start = Math.max(0, statSync(record).size - HISTORY_BYTES);
    for (const line of readPart(record, start, HISTORY_BYTES).split('\n')) {
      const entry = parseEntry(line);
      if (entry && entry.type !== 'delta') this.add(entry as RecordEntry);
    }
  }

  add(entry: RecordEntry): void {
    if (entry.type === 'delta') this.#writing = endOf(this.#writing + entry.text, KEPT_CHARACTERS);
    if (entry.type === 'reply') this.#writing = '';
    const words = inWords(entry);
    if (words) this.#text = endOf(`${this.#text}\n${words}`, KEPT_CHARACTERS);
  }

  /** `now` says what the agent is doing. */
  read(now: string = ''): string {
    return [this.#text, this.#writing, now].map(plain).filter(Boolean).join('\n\n') || EMPTY;
  }
}
