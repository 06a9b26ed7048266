import { randomUUID } from 'node:crypto';
import { type AskAnswer, type EventData, mapStrings } from '@farhand/protocol';
import { MAX_ASK_BYTES, MAX_STRING_LENGTH } from '../../ask-rules.ts';
import type { HostMethods } from '../../contract.ts';
import type { JournalWriter } from '../../journal-writer.ts';
import { AgentFault } from './budget.ts';

const MAX_OPEN_ASKS = 50;

export type Card = Omit<EventData<'ask.raised'>, 'id'>;

/** One of an agent's requests, as a person is asked it. */
export interface Request<Response> {
  card: Card;
  /** The call that it holds up. */
  toolCallId?: string;
  /** What the agent gets for an answer, or in words why that answer will not do. */
  respond(answer: AskAnswer): Response | string;
  /** What it gets if nobody answers. */
  cancelled: Response;
}

interface Waiting extends Request<object> {
  reply(response: object): void;
}

/** The card of one that is too large says that it is partial. */
function fitForJournal(card: Card): Card {
  const short = mapStrings(card, (text) => text.slice(0, MAX_STRING_LENGTH));
  if (Buffer.byteLength(JSON.stringify(short)) <= MAX_ASK_BYTES) return short;
  const input = JSON.stringify(card.detail).slice(0, MAX_STRING_LENGTH);
  return { ...short, detail: { tool: { name: short.detail.tool?.name ?? card.kind, input } } };
}

/** The agent's requests that wait for a person. Each is journaled, and so is its answer before the agent has it. */
export class Asks {
  readonly #waiting = new Map<string, Waiting>();
  readonly #journal: JournalWriter;

  constructor(journal: JournalWriter) {
    this.#journal = journal;
  }

  titles(): string[] {
    return [...this.#waiting.values()].map(({ card }) => card.title);
  }

  raise<Response extends object>(request: Request<Response>, withdrawn: AbortSignal): Promise<Response> {
    if (this.#waiting.size >= MAX_OPEN_ASKS)
      throw new AgentFault(`asked for over ${MAX_OPEN_ASKS} answers at once, so Farhand stopped it.`);
    const [id, card] = [randomUUID(), fitForJournal(request.card)];
    this.#journal.note({ type: 'ask', id, ...card });
    withdrawn.addEventListener('abort', () => this.#cancel(id, 'The agent stopped waiting for it.'));
    return new Promise((reply) => this.#waiting.set(id, { ...request, card, reply: reply as Waiting['reply'] }));
  }

  /** With `taken`, it also gives the card that was answered. */
  answer({
    id,
    answer,
    answeredBy,
  }: HostMethods['answer']['params']): HostMethods['answer']['result'] & { card?: Card } {
    const ask = this.#waiting.get(id);
    if (!ask) return { taken: false };
    const response = ask.respond(answer);
    if (typeof response === 'string') return { taken: false, refused: response };
    this.#journal.commit({ type: 'settled', id, state: 'answered', answer, answeredBy, note: null });
    this.#waiting.delete(id);
    ask.reply(response);
    return { taken: true, card: ask.card };
  }

  cancel(note: string, only: (toolCallId: string | undefined) => boolean = () => true): void {
    for (const [id, { toolCallId }] of this.#waiting) if (only(toolCallId)) this.#cancel(id, note);
  }

  #cancel(id: string, note: string): void {
    const ask = this.#waiting.get(id);
    if (!ask) return;
    this.#waiting.delete(id);
    this.#journal.note({ type: 'settled', id, state: 'cancelled', answer: null, answeredBy: null, note });
    ask.reply(ask.cancelled);
  }
}
