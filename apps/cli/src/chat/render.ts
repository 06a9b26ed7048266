import { describeMessage, isChatCommand, shortId, type TimelineEvent, textSentBy } from '@farhand/protocol';
import { oneLine, plainText } from '../terminal/print.ts';

/** Turns a chat's events into terminal text, with a reply appearing as it is written. */
export class ChatRenderer {
  #reply: { id: string; text: string } | undefined;
  #isCommand = false;
  /** What the model's calls send, by call, and the sessions that messages went to, by message. */
  readonly #sent = new Map<string, string | undefined>();
  readonly #where = new Map<string, string | undefined>();
  /** An ask is told again whenever its screen changes. */
  readonly #toldAsks = new Set<string>();

  render(event: TimelineEvent): string {
    if (event.type === 'ask.state') {
      if (this.#toldAsks.has(event.data.id)) return '';
      this.#toldAsks.add(event.data.id);
    }
    const reply = this.#reply;
    if (event.type === 'assistant.delta') {
      const { replyId: id, text } = event.data;
      const continues = reply?.id === id;
      this.#reply = { id, text: (continues ? reply.text : '') + text };
      return plainText(reply && !continues ? `\n${text}` : text);
    }
    const whole = this.#followSends(event) ?? lineFor(event);
    if (whole === undefined) return '';
    this.#reply = undefined;
    const completes =
      event.type === 'assistant.message' && reply && event.data.replyId === reply.id && whole.startsWith(reply.text);
    return plainText(completes ? `${whole.slice(reply.text.length)}\n` : `${reply ? '\n' : ''}${whole}\n`);
  }

  /** A result comes after what its model sent, and a message that was still on its way gets a line when it ends. */
  #followSends(event: TimelineEvent): string | undefined {
    const { type, data } = event;
    if (type === 'user.message') this.#isCommand = isChatCommand(data.text);
    if (type === 'tool.call' && !this.#isCommand) this.#sent.set(data.callId, textSentBy(data));
    if (type === 'approval.requested') this.#sent.delete([...this.#sent.keys()][0] ?? '');
    if (type === 'message.state' && data.state !== 'queued' && data.state !== 'delivering')
      return `● ${describeMessage(data, this.#where.get(data.id))}`;
    if (type !== 'tool.result') return undefined;
    const [sent, message] = [this.#sent.get(data.callId), data.result?.message];
    this.#sent.delete(data.callId);
    if (message) this.#where.set(message.id, message.where);
    return sent && `${quoted(sent, '  > ')}\n${lineFor(event)}`;
  }
}

/** What is sent or allowed must be seen whole, so nothing in it is dropped. */
function quoted(text: string, margin: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD').replace(/^/gm, () => margin);
}

function lineFor({ type, data }: TimelineEvent): string | undefined {
  switch (type) {
    case 'assistant.message':
      return data.text;
    case 'tool.result':
      return data.output.replace(/^/gm, '  │ ');
    case 'notice':
      return `● ${data.text}`;
    case 'ask.state': {
      const cause = data.detail.error ? `: ${data.detail.error.text}` : '';
      const what = oneLine(`Session ${shortId(data.sessionId)} needs you. ${data.title}${cause}`);
      return data.state === 'open' ? `● ${what} (\`farhand inbox show ${shortId(data.id)}\`)` : undefined;
    }
    case 'run.state':
      return `● Run "${data.title}": ${data.state}, step ${data.steps} of ${data.maxSteps}. ${data.reason}`;
    case 'approval.requested':
      if (data.action === 'stop') return `The model wants to stop ${data.where}:\n${quoted(data.text, '  ')}`;
      if (data.action && data.action !== 'type')
        return `The model asks for "${data.action}" in ${data.where}:\n${quoted(data.text, '  ')}`;
      return `The model wants to type this into ${data.where}:\n${quoted(data.text, '  $ ')}`;
    case 'agent.error':
      return `Error: ${data.text}`;
    case 'turn.interrupted':
      return 'Stopped.';
    default:
      return undefined;
  }
}
