import {
  breaksOff,
  describeMessage,
  describeRestore,
  describeTurnChanges,
  type EventData,
  shortId,
  type TimelineEvent,
} from '@farhand/protocol';
import { describeOutcome } from '../sessions/words.ts';
import { ReplyText } from './reply-text.ts';
import { type Labelled, labelled, layOut, preview } from './transcript-text.ts';

const TODO_MARKS: Record<string, string> = { completed: '[x]', in_progress: '[>]', removed: '[-]' };

function describeAnswer({ kind, answer }: EventData<'ask.state'>): string {
  if (!answer) return '';
  if ('retry' in answer) return answer.retry === true ? ' (retry)' : ' (continue at the reset)';
  if ('decision' in answer) return ` (${answer.decision})`;
  if ('option' in answer) return ` (${answer.option})`;
  return kind === 'error' ? ' (dismissed)' : '';
}

function describeAsk(ask: EventData<'ask.state'>): string {
  const { id, kind, title, state, answeredBy, note } = ask;
  if (state === 'open') return `${title} (${kind} ${shortId(id)})`;
  return `${title}: ${state}${answeredBy ? ` by ${answeredBy.name}` : ''}${describeAnswer(ask)}. ${note ?? ''}`;
}

/** What a timeline has beyond the entries of a transcript. */
function ofSession({ type, data }: TimelineEvent): Labelled | undefined {
  switch (type) {
    case 'session.started':
      return ['--', `Started ${data.engine} in ${data.cwd} (${data.continuity}).`];
    case 'session.ended':
      return ['--', `The session ended (${data.reason}). ${data.detail ?? ''}`];
    case 'setup.started':
      return ['Setup', data.command];
    case 'setup.finished':
      return [data.exitCode === 0 ? 'Result' : 'Failed', preview(data.output)];
    case 'turn.ended':
      return ['--', `The turn ${describeOutcome(data)}${data.takenBack ? ' Its prompt was taken back.' : ''}`];
    case 'turn.changes':
      if (!data.totals?.files) return undefined;
      return ['--', describeTurnChanges(data.totals, data.files)];
    case 'conversation.changed':
      return data.from === null ? undefined : ['--', `The conversation changed (${data.cause}).`];
    case 'folder.changed':
      return ['--', `Moved to ${data.cwd}.`];
    case 'run.state':
      return ['Run', `"${data.title}": ${data.state}, step ${data.steps} of ${data.maxSteps}. ${data.reason}`];
    case 'notice':
      return ['Notice', data.brief ? `${data.text}\n\n${data.brief}` : data.text];
    default:
      return undefined;
  }
}

/** Turns a session's events into terminal text, in their order. */
export class TimelineText {
  #isInTurn = false;
  #turnStartedAt = '';
  /** The start of each message that has not entered, by its id. */
  readonly #waiting = new Map<string, string>();
  readonly #askStates = new Map<string, string>();
  readonly #todos = new Map<string, string>();
  #reply: ReplyText | undefined;

  /** A reply's pieces are kept until its message comes, or until `catchUp`. */
  render(event: TimelineEvent): string {
    const { type, data } = event;
    const reply = this.#reply;
    let before = '';
    if (reply && type === 'assistant.message' && data.replyId === reply.id) {
      this.#reply = undefined;
      return reply.complete(data.text);
    }
    if (reply && breaksOff(reply.id, event)) {
      this.#reply = undefined;
      before = reply.catchUp() + reply.endLine() + layOut(event, ['--', 'The reply broke off.']);
    }
    if (type === 'assistant.delta') {
      this.#reply ??= new ReplyText(data.replyId);
      this.#reply.add(data.text);
    }
    const entry = layOut(event, this.#label(event));
    return before + (entry && this.endLine()) + entry;
  }

  /** What has come of the reply that is being written. */
  catchUp(): string {
    return this.#reply?.catchUp() ?? '';
  }

  endLine(): string {
    return this.#reply?.endLine() ?? '';
  }

  #label(event: TimelineEvent): Labelled | undefined {
    const { type, data, at } = event;
    if (type === 'turn.started') this.#turnStartedAt = at;
    if (type === 'files.restored')
      return ['--', `${at < this.#turnStartedAt ? 'Before the turn above, ' : ''}${describeRestore(data)}`];
    if (type === 'turn.started' || type === 'turn.ended') this.#isInTurn = type === 'turn.started';
    // The turn's end says so.
    if (type === 'turn.interrupted' && this.#isInTurn) return undefined;
    if (type === 'user.message' && !data.agentId) return ['Prompt', data.text];
    if (type === 'message.state') return this.#message(data);
    if (type === 'todos.changed') return this.#todoChanges(data);
    if (type !== 'ask.state') return ofSession(event) ?? labelled(event);
    const isNews = this.#askStates.get(data.id) !== data.state;
    this.#askStates.set(data.id, data.state);
    return isNews && !(data.kind === 'error' && data.state === 'cancelled') ? ['Ask', describeAsk(data)] : undefined;
  }

  #message(data: EventData<'message.state'>): Labelled | undefined {
    if (data.text !== undefined) this.#waiting.set(data.id, preview(data.text));
    if (data.state === 'queued' || data.state === 'delivering') return undefined;
    const text = this.#waiting.get(data.id) ?? '';
    this.#waiting.delete(data.id);
    return data.state === 'delivered' ? undefined : ['Message', `${describeMessage(data)}\n${text}`];
  }

  #todoChanges({ agentId, items }: EventData<'todos.changed'>): Labelled | undefined {
    const lines = items.map(({ id, text, status = 'pending' }) => {
      const key = `${agentId} ${id}`;
      if (text !== undefined) this.#todos.set(key, text);
      return `${TODO_MARKS[status] ?? '[ ]'} ${this.#todos.get(key) ?? id}`;
    });
    return lines.length > 0 ? ['Todo', lines.join('\n')] : undefined;
  }
}
