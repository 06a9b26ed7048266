import { once } from 'node:events';
import { parseJson } from '@farhand/protocol';
import type { AdapterLink } from '../../host/acp-adapter.ts';
import { resultWithin } from '../../os/result-within.ts';
import { asCount, asObject, type Json } from '../../transcripts/json.ts';
import { LONGEST_RATE_LIMIT_MS } from '../api-errors.ts';
import type { ModelError, ServerEvent, SessionStatus } from './server-events.ts';

/** The server's events may be read after the prompt's answer. A prompt that never began has no last event. */
const EVENT_LAG_MS = 2000;
const INTERNAL_ERROR = -32603;

/** Its code is the HTTP status that the model's API gave. */
function errorOf({ data = {} }: ModelError, said: Json): Json {
  const { type, resets_at } = asObject(asObject(parseJson(data.responseBody ?? '')).error);
  const wait = Number(data.responseHeaders?.['retry-after']) * 1000;
  const retryAt = new Date(asCount(resets_at) * 1000 || Date.now() + wait).toJSON();
  const code = type === 'insufficient_quota' ? 402 : (data.statusCode ?? said.code ?? INTERNAL_ERROR);
  return { code, message: data.message ?? said.message ?? 'OpenCode gave no reason.', data: { retryAt } };
}

/** One prompt. Over ACP, OpenCode gives an error with no status, and retries in silence for as long as the API asks. */
export class Turn {
  readonly id: unknown;
  isStopping = false;
  readonly #sessionId: string;
  readonly #link: AdapterLink;
  readonly #signals = new EventTarget();
  #state: 'sent' | 'busy' | 'idle' = 'sent';
  #error: ModelError | undefined;
  /** Set once Farhand has cut a long wait short. */
  #limit: Json | undefined;
  #retrying: string | undefined;

  constructor(id: unknown, sessionId: string, link: AdapterLink) {
    this.id = id;
    this.#sessionId = sessionId;
    this.#link = link;
  }

  hear({ type, properties }: ServerEvent): void {
    if (type === 'session.status') this.#hearStatus(properties.status, properties.sessionID === this.#sessionId);
    if (type === 'session.error' && properties.sessionID === this.#sessionId) this.#error = properties.error;
    if (type === 'session.compacted') this.#error = undefined;
  }

  /** The answer to pass on. Its own count of tokens is only the last call's, so that is left out. */
  async outcome({ result, error }: Json): Promise<Json> {
    if (this.#state !== 'idle') await resultWithin(EVENT_LAG_MS, once(this.#signals, 'idle'));
    if (this.#limit) return { error: this.#limit };
    const { usage, ...rest } = asObject(result);
    // A subagent is stopped first, and the agent may answer that before it is stopped too.
    if (this.isStopping && !error) return { result: { stopReason: 'cancelled' } };
    // An answer with no count is that of /compact, which claims success whatever happened.
    if (this.#error && (error || !usage)) return { error: errorOf(this.#error, asObject(error)) };
    return error ? { error } : { result: rest };
  }

  #hearStatus(status: SessionStatus, isOwn: boolean): void {
    if (status.type === 'retry') this.#hearRetry(status.message, status.next);
    if (status.type === 'retry' || !isOwn || (status.type === 'idle' && this.#state === 'sent')) return;
    // OpenCode passes over a cancel that comes before it has begun.
    if (this.#state === 'sent' && this.isStopping) this.#stop();
    this.#state = status.type;
    if (status.type === 'idle') this.#signals.dispatchEvent(new Event('idle'));
  }

  #hearRetry(message: string, next: number): void {
    if (next - Date.now() > LONGEST_RATE_LIMIT_MS) {
      this.#limit = { code: 429, message, data: { retryAt: new Date(next).toJSON() } };
      this.#stop();
      return;
    }
    if (message === this.#retrying) return;
    this.#retrying = message;
    this.#link.record({
      type: 'agent.error',
      data: { text: `${message.replace(/\.?$/, '.')} OpenCode will try again.` },
    });
  }

  #stop(): void {
    this.isStopping = true;
    this.#link.toAgent({ jsonrpc: '2.0', method: 'session/cancel', params: { sessionId: this.#sessionId } });
  }
}
