import { randomUUID } from 'node:crypto';
import { MAX_EVENT_BYTES, maskSecrets } from '@farhand/protocol';
import type { RecordEntry } from '../../acp-contract.ts';
import { AgentFault } from './budget.ts';

/** Well over what an event holds, so the event says that it was cut. */
const KEPT_CHARACTERS = MAX_EVENT_BYTES + 32 * 1024;
/** No model writes this much in one reply. */
const MAX_CHARACTERS = 8 * 1024 * 1024;

export type PassageKind = 'prompt' | 'reply' | 'thought';

/** Where the word begins that more text could still make a secret. Chinese and Japanese have no spaces between words. */
function safeEnd(text: string): number {
  const wordStart = Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n')) + 1;
  if (text.includes('://', wordStart)) return wordStart;
  let end = text.length;
  while (end > wordStart && /[!-~\p{Surrogate}]/u.test(text.charAt(end - 1))) end--;
  return end;
}

/** One reply, thought or replayed prompt, while its pieces come in. */
export class Passage {
  readonly kind: PassageKind;
  readonly messageId: string | undefined;
  readonly #replyId: string = randomUUID();
  #text = '';
  #characters = 0;
  #streamed = '';

  constructor(kind: PassageKind, messageId: string | undefined) {
    this.kind = kind;
    this.messageId = messageId;
  }

  append(text: string): void {
    this.#characters += text.length;
    if (this.#characters > MAX_CHARACTERS) throw new AgentFault('sent a flood of text, so Farhand stopped it.');
    this.#text += text.slice(0, KEPT_CHARACTERS - this.#text.length);
  }

  /** What can be shown of a reply since the last piece. A secret that is split between pieces is masked whole. */
  nextDelta(): RecordEntry | undefined {
    if (this.kind !== 'reply') return undefined;
    const shown = maskSecrets(this.#text.slice(0, safeEnd(this.#text)));
    // A private key's first words are shown before they are known for one. The whole reply puts that right.
    if (shown === this.#streamed || !shown.trim() || !shown.startsWith(this.#streamed)) return undefined;
    const text = shown.slice(this.#streamed.length);
    this.#streamed = shown;
    return { type: 'delta', replyId: this.#replyId, text };
  }

  whole(): RecordEntry | undefined {
    const [{ kind }, text] = [this, this.#text];
    if (!text.trim()) return undefined;
    return kind === 'reply' ? { type: kind, replyId: this.#replyId, text } : { type: kind, text };
  }
}
