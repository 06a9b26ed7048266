import type { TimelineEvent } from '@farhand/protocol';
import { plainText } from '../terminal/print.ts';

/** Turns a chat's events into terminal text, with a reply appearing as it is written. */
export class ChatRenderer {
  #reply: { id: string; text: string } | undefined;

  render(event: TimelineEvent): string {
    const reply = this.#reply;
    if (event.type === 'assistant.delta') {
      const { replyId: id, text } = event.data;
      const continues = reply?.id === id;
      this.#reply = { id, text: (continues ? reply.text : '') + text };
      return plainText(reply && !continues ? `\n${text}` : text);
    }
    const whole = lineFor(event);
    if (whole === undefined) return '';
    this.#reply = undefined;
    const completes =
      event.type === 'assistant.message' && reply && event.data.replyId === reply.id && whole.startsWith(reply.text);
    return plainText(completes ? `${whole.slice(reply.text.length)}\n` : `${reply ? '\n' : ''}${whole}\n`);
  }
}

function lineFor({ type, data }: TimelineEvent): string | undefined {
  switch (type) {
    case 'assistant.message':
      return data.text;
    case 'tool.result':
      return data.output.replace(/^/gm, '  │ ');
    case 'notice':
      return `● ${data.text}`;
    case 'run.state':
      return `● Run "${data.title}": ${data.state}, step ${data.steps} of ${data.maxSteps}. ${data.reason}`;
    case 'approval.requested':
      // What is to be allowed must be seen whole, so nothing in it is dropped.
      return `The model wants to type this into ${data.where}:\n${data.text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD').replace(/^/gm, '  $ ')}`;
    case 'agent.error':
      return `Error: ${data.text}`;
    case 'turn.interrupted':
      return 'Stopped.';
    default:
      return undefined;
  }
}
