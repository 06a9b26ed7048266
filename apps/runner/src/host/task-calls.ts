import { PendingRequests, type TaskCall, type TaskReply, Unanswered } from '@farhand/protocol';
import type { HostMethods } from './contract.ts';
import type { JournalWriter } from './journal-writer.ts';

type TaskResult = HostMethods['task']['result'];

/** Leaves a second of the five that a call may take for the way back to the agent. */
export const CALL_WAIT_MS = 4000;
/** Shorter, since a person waits for their prompt to enter. An answer that comes too late is typed afterwards. */
const PROMPT_WAIT_MS = 2000;
const MAX_UNSENT_TITLES = 20;
const OUT_OF_REACH = 'The Farhand server is out of reach';

/** An agent's calls to its task tools, which wait in the host until the daemon brings the server's reply. */
export class TaskCalls {
  readonly #journal: JournalWriter;
  readonly #messageIds: Set<string>;
  readonly #onChange: () => void;
  readonly #pending = new PendingRequests();
  readonly #waiting = new Map<string, { call: TaskCall; toolCallId?: string; keyAt: number; requestId: number }>();
  /** The open tasks in words, as of the last reply. Undefined before the first. */
  #standing: string | undefined;
  /** The titles of tasks that were assigned since the last reply. */
  #unsentTitles: string[] = [];

  constructor(journal: JournalWriter, messageIds: Set<string>, onChange: () => void) {
    this.#journal = journal;
    this.#messageIds = messageIds;
    this.#onChange = onChange;
  }

  calls(): TaskCall[] {
    return [...this.#waiting.values()].map(({ call }) => call);
  }

  async call({ call, toolCallId, mayInherit }: HostMethods['task']['params'], keyAt: number): Promise<TaskResult> {
    const isHook = call.name === 'start' || call.name === 'prompt';
    // A session with no tasks never waits on the server for its prompts.
    if (isHook && !mayInherit && !this.#standing && this.#unsentTitles.length === 0) return { text: '' };
    if ('input' in call) this.#journal.commit({ type: 'task', change: call });
    if (call.name === 'assign_task')
      this.#unsentTitles = [...this.#unsentTitles, call.input.title].slice(-MAX_UNSENT_TITLES);
    try {
      return (await this.#pending.send(
        call.name,
        call.name === 'prompt' ? PROMPT_WAIT_MS : CALL_WAIT_MS,
        (requestId) => {
          this.#waiting.set(call.id, { call, toolCallId, keyAt, requestId });
          this.#onChange();
        },
      )) as TaskResult;
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      this.#waiting.delete(call.id);
      return { text: this.#withoutServer(call) };
    }
  }

  /** Answers are shown only to a call that still waits, and only once the journal has their id. */
  reply(id: string, { text, isError, answers, standing }: TaskReply): void {
    this.#standing = standing;
    this.#unsentTitles = [];
    const waiting = this.#waiting.get(id);
    if (!waiting) return;
    const shown = answers && !this.#messageIds.has(answers.id) ? answers : undefined;
    if (shown) {
      this.#journal.commit({ type: 'shown', ...shown, toolCallId: waiting.toolCallId, keyAt: waiting.keyAt });
      this.#messageIds.add(shown.id);
    }
    this.#waiting.delete(id);
    this.#pending.resolve(waiting.requestId, { text: [shown?.text, text].filter(Boolean).join('\n\n'), isError });
  }

  #withoutServer({ name }: TaskCall): string {
    const kept = [...new Set(this.#unsentTitles)].map((title) => `- "${title}"`);
    const known = [this.#standing, kept.length > 0 && `Assigned, with no number yet:\n${kept.join('\n')}`];
    const lastKnown = known.filter(Boolean).join('\n');
    return {
      assign_task: `${OUT_OF_REACH}. The task is kept on this machine, and the person gets it when the server is back, if it is within the limit of open tasks. Keep working.`,
      withdraw_task: `${OUT_OF_REACH}. The task will be withdrawn when it is back, unless it has been answered.`,
      list_tasks: `${OUT_OF_REACH}, so this may be out of date.\n${lastKnown || 'No open tasks are known.'}`,
      start: lastKnown,
      prompt: '',
    }[name];
  }
}
