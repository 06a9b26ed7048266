import {
  type AgentAnswer,
  type Ask,
  approvalWords,
  type EventData,
  isChatCommand,
  shortId,
  type TimelineEvent,
  textSentBy,
  visible,
} from '@farhand/protocol';
import { askBody, howToAnswer } from '../inbox/render.ts';
import { oneLine, plainText } from '../terminal/print.ts';
import { answerText, type Call, resultText } from './result-text.ts';
import { SentMessages } from './sent-messages.ts';
import { inMargin, linesOf, noPaint, type Paint } from './style.ts';

export interface RenderOptions {
  paint?: Paint;
  /** The person is at the chat's prompt, and can answer an ask there. */
  hasPrompt?: boolean;
  /** Whether a message was written here, and so needs no showing. */
  isOwn?(messageId: string | undefined): boolean;
}

/** What is sent or allowed must be seen whole, so nothing in it is dropped. */
function quoted(text: string, margin: string): string {
  return inMargin(visible(text).split('\n'), margin);
}

/** Turns a chat's events into terminal text, with a reply appearing as it is written. */
export class ChatRenderer {
  readonly #paint: Paint;
  readonly #options: RenderOptions;
  #reply: { id: string; text: string } | undefined;
  #isMidLine = false;
  /** The messages that wait for their answer. The first is being answered. */
  #turns: { messageId?: string; byModel: boolean }[] = [];
  /** The calls that have no result yet, in the order in which they run. `sent` is what one has yet to show. */
  readonly #calls = new Map<string, Call & { sent?: string }>();
  readonly #messages = new SentMessages();
  /** Follow-ups that came before the result of the call that led to them. */
  #early: TimelineEvent[] = [];
  /** An ask is told again whenever its screen changes. */
  readonly #toldAsks = new Set<string>();
  readonly #shownAnswers = new Set<string>();
  /** By session, the cause that its latest answer gives. The ask about that failure does not give it again. */
  readonly #causes = new Map<string, string | undefined>();

  constructor(options: RenderOptions = {}) {
    this.#options = options;
    this.#paint = options.paint ?? noPaint;
  }

  render(event: TimelineEvent): string {
    const { type, data } = event;
    if (type === 'assistant.delta') return this.#continueReply(data.replyId, data.text, false);
    if (type === 'assistant.message') return this.#continueReply(data.replyId ?? '', data.text, true);
    if (this.#isEarly(event)) {
      this.#early.push(event);
      return '';
    }
    // A question may wait for long, and must be the last thing on the screen.
    const before = type === 'approval.requested' ? this.#early.splice(0) : [];
    const after = type === 'tool.result' || type === 'turn.ended' ? this.#early.splice(0) : [];
    const blocks = [...before, event, ...after].flatMap((each) => this.#blockFor(each) || []);
    return blocks.length > 0 ? `${this.endLine()}${blocks.join('\n')}\n` : '';
  }

  /** What must come before other text is printed. */
  endLine(): string {
    const end = this.#isMidLine ? '\n' : '';
    this.#isMidLine = false;
    return end;
  }

  /** For when what has been rendered so far is not in sight. */
  startAfresh(): void {
    [this.#reply, this.#isMidLine] = [undefined, false];
    this.#shownAnswers.clear();
    this.#causes.clear();
  }

  /** Takes the events that are about to be rendered, since a failed turn's ask may come before its answer. */
  foresee(events: TimelineEvent[]): void {
    for (const { type, data } of events)
      if (type === 'agent.answered') this.#causes.set(data.sessionId, data.error?.text);
  }

  #continueReply(id: string, text: string, isWhole: boolean): string {
    const before = this.#reply?.id === id && (!isWhole || text.startsWith(this.#reply.text)) ? this.#reply.text : '';
    const start = before ? '' : this.endLine();
    const added = plainText(isWhole ? text.slice(before.length) : text);
    this.#reply = isWhole ? undefined : { id, text: before + text };
    if (added) this.#isMidLine = !added.endsWith('\n');
    return start + added + (isWhole ? this.endLine() : '');
  }

  #isEarly({ type, data }: TimelineEvent): boolean {
    if (type === 'message.state') return this.#calls.size > 0 && !this.#messages.isNamed(data.id);
    const isOfTurn = type === 'agent.answered' || (type === 'notice' && data.code === 'turn_not_coming');
    return (isOfTurn || type === 'ask.state') && this.#early.length > 0;
  }

  #blockFor({ type, data }: TimelineEvent): string | undefined {
    switch (type) {
      case 'user.message':
        this.#turns.push({ messageId: data.messageId, byModel: !isChatCommand(data.text) });
        return (this.#options.isOwn?.(data.messageId) ?? true) ? undefined : quoted(data.text, '› ');
      case 'turn.ended':
        this.#turns = this.#turns.filter(({ messageId }) => messageId !== data.messageId);
        return undefined;
      case 'tool.call': {
        const byModel = this.#turns[0]?.byModel ?? true;
        this.#calls.set(data.callId, { name: data.name, byModel, sent: byModel ? textSentBy(data) : undefined });
        return undefined;
      }
      case 'tool.result':
        return this.#result(data);
      case 'message.state': {
        const news = this.#messages.describe(data);
        return news && `● ${oneLine(news)}`;
      }
      case 'agent.answered':
        return this.#answer(data, false);
      case 'notice':
        return `● ${plainText(data.text)}`;
      case 'ask.state':
        return this.#ask(data);
      case 'run.state':
        return plainText(
          `● Run "${data.title}": ${data.state}, step ${data.steps} of ${data.maxSteps}. ${data.reason}`,
        );
      case 'approval.requested': {
        const [call] = this.#calls.values();
        if (call?.sent && data.text.includes(call.sent)) call.sent = undefined;
        return this.question(data);
      }
      case 'agent.error':
        return `${this.#paint('red', 'Error:')} ${plainText(data.text)}`;
      case 'turn.interrupted':
        return 'Stopped.';
      default:
        return undefined;
    }
  }

  /** What the turn that is being answered waits for the person to allow. */
  question({ action = 'type', where, text }: EventData<'approval.requested'>): string {
    const wish = oneLine(visible(`${approvalWords(action).asks} ${where}:`));
    const head = this.#turns[0]?.byModel ? `The model wants to ${wish.charAt(0).toLowerCase()}${wish.slice(1)}` : wish;
    return `${this.#paint('yellow', head)}\n${quoted(text, action === 'type' ? '  $ ' : '  ')}`;
  }

  /** A result comes after what its model sent. */
  #result(data: EventData<'tool.result'>): string {
    const call = this.#calls.get(data.callId);
    this.#calls.delete(data.callId);
    const { message, answer, summary, asks = [] } = data.result ?? {};
    if (message) this.#messages.name(message);
    for (const { id } of asks) this.#toldAsks.add(id);
    const inbox = this.#inboxCommand();
    return [
      call?.sent && quoted(call.sent, '  > '),
      answer && summary && inMargin(linesOf(summary)),
      answer
        ? this.#answer(answer, !call?.byModel && this.#options.hasPrompt === true)
        : resultText(data, call, this.#paint),
      asks.length > 0 && this.#paint('dim', `\`${inbox} show ASK\` prints one in full, and how to answer it.`),
    ]
      .filter(Boolean)
      .join('\n');
  }

  /** An answer is printed once, unless the person asks for it again at the prompt. */
  #answer(answer: AgentAnswer, isAskedFor: boolean): string | undefined {
    const key = `${answer.sessionId} ${answer.id} ${answer.outcome}`;
    if (this.#shownAnswers.has(key) && !isAskedFor) return undefined;
    this.#shownAnswers.add(key);
    this.#causes.set(answer.sessionId, answer.error?.text);
    return answerText(answer, this.#paint);
  }

  #ask(ask: Ask): string | undefined {
    if (ask.state !== 'open' || this.#toldAsks.has(ask.id)) return undefined;
    this.#toldAsks.add(ask.id);
    const head = `${this.#paint('yellow', '●')} Session ${shortId(ask.sessionId)} needs you. ${oneLine(visible(ask.title))}`;
    const error = ask.detail.error?.text === this.#causes.get(ask.sessionId) ? undefined : ask.detail.error;
    if (!this.#options.hasPrompt) {
      const cause = error ? `: ${oneLine(error.text)}` : '';
      return `${head}${cause} (\`farhand inbox show ${shortId(ask.id)}\`)`;
    }
    const body = askBody({ ...ask, detail: { ...ask.detail, error } });
    const ways = quoted(howToAnswer(ask, this.#inboxCommand()), '  ');
    return [head, ...(body ? [quoted(body, '  │ ')] : []), ways].join('\n');
  }

  #inboxCommand(): string {
    return this.#options.hasPrompt ? '/inbox' : 'farhand inbox';
  }
}
