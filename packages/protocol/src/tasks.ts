import { z } from 'zod';
import { TaskKind } from './asks.ts';
import { MAX_OPEN_TASKS } from './limits.ts';

/** Opens every message that carries answers, which is how a transcript's reader knows one. */
export const ANSWER_MARK = '[Farhand]';

function words(maxLength: number): z.ZodString {
  return z.string().trim().min(1).max(maxLength);
}

export const AssignTask = z
  .object({
    title: words(200).describe('One line. Repeating the title of a task gives that same task.'),
    why: words(2000).describe('What it unblocks, and whatever the person needs in order to do it.'),
    kind: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(TaskKind)
      .meta({ enum: TaskKind.options, description: '`do` something, `answer` in words, or `choose` an option.' }),
    doneWhen: z.string().trim().max(1000).nullish().describe('How the person can tell that it is done.'),
    options: z.array(words(200)).max(10).nullish().describe('For `choose`: two or more.'),
  })
  .refine(({ kind, options }) => kind !== 'choose' || new Set(options).size >= 2, {
    path: ['options'],
    message: 'A task of kind "choose" needs at least two different options.',
  });
export type AssignTask = z.infer<typeof AssignTask>;

export const WithdrawTask = z.object({
  number: z
    .union([z.int(), z.string()])
    .transform((given) => Number(String(given).trim().replace(/^#/, '')))
    .pipe(z.int32('Give the number of a task, as list_tasks shows it.').positive()),
  reason: z.string().trim().max(1000).nullish().describe('Shown to the person.'),
});
export type WithdrawTask = z.infer<typeof WithdrawTask>;

/** The tools that every agent session is given. */
export const TASK_TOOLS = {
  assign_task: {
    description: `Ask the person to do, answer or choose something that you cannot. It does not block: keep working, and the answer will arrive as a message. At most ${MAX_OPEN_TASKS} may be open. Never ask for a secret; ask them to put it in place.`,
    input: AssignTask,
  },
  list_tasks: {
    description: 'List the tasks that you assigned to the person, with any answers that you have not heard yet.',
    input: z.object({}),
  },
  withdraw_task: { description: 'Take back an open task that is no longer needed.', input: WithdrawTask },
} as const;

const id = z.uuid();

/** A call that changes something. It is kept in the session's journal, and reaches the server as an event. */
export const TaskChange = z.discriminatedUnion('name', [
  z.object({
    id,
    name: z.literal('assign_task'),
    input: z.object({
      title: z.string(),
      why: z.string(),
      kind: TaskKind,
      doneWhen: z.string().nullish(),
      options: z.array(z.string()).nullish(),
    }),
  }),
  z.object({
    id,
    name: z.literal('withdraw_task'),
    input: z.object({ number: z.int32(), reason: z.string().nullish() }),
  }),
]);
export type TaskChange = z.infer<typeof TaskChange>;

/** Besides its tools, an agent is told of its tasks at the `start` of a conversation, and beside a `prompt`. */
export const TaskCall = z.union([TaskChange, z.object({ id, name: z.enum(['list_tasks', 'start', 'prompt']) })]);
export type TaskCall = z.infer<typeof TaskCall>;

export const TaskReply = z.object({
  text: z.string(),
  isError: z.boolean().optional(),
  /** A message that was claimed for this reply. It is shown only once the journal has its id. */
  answers: z.object({ id, text: z.string() }).optional(),
  /** The session's unfinished tasks in words, or empty: what the agent is told while the server is out of reach. */
  standing: z.string(),
});
export type TaskReply = z.infer<typeof TaskReply>;

/** Its letters and digits. Engines change spacing, and may quote a tool's result as JSON. */
function essence(text: string): string {
  return text.normalize().replace(/\\[nrt]|[^\p{L}\p{N}]/gu, '');
}

/** Whether what entered a conversation holds the whole of an answer. */
export function holdsAnswer(entered: string, answer: string): boolean {
  return essence(entered).includes(essence(answer));
}
