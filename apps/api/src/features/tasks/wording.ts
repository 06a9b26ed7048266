import type { AskRow } from '@farhand/db';
import { ANSWER_MARK, type AskAnswer } from '@farhand/protocol';

export function nameOf({ number, title }: AskRow): string {
  return `#${number} "${title}"`;
}

function outcome(answer: AskAnswer): string {
  if ('reject' in answer) return `rejected it: ${answer.reject}`;
  const text = 'text' in answer ? answer.text : undefined;
  if ('option' in answer) return `chose: ${answer.option}${text ? `\nThey added: ${text}` : ''}`;
  if ('done' in answer) return `marked it done.${text ? ` They added: ${text}` : ''}`;
  return `answered: ${text}`;
}

/** It stands alone, since the conversation that hears it may not be the one that asked. */
export function answerText(task: AskRow): string {
  return `${ANSWER_MARK} You assigned task ${nameOf(task)}. The person ${outcome(task.answer as AskAnswer)}`;
}

function standingOf({ state, delivery }: AskRow): string {
  if (state === 'open') return 'open';
  if (delivery?.state === 'held') return 'answered, but the answer is held until the person next prompts you';
  return 'answered, and the answer will arrive as a message';
}

/** Empty if there are none. */
export function describeTasks(tasks: AskRow[]): string {
  if (tasks.length === 0) return '';
  const lines = tasks.map((task) => `- ${nameOf(task)} (${task.kind}): ${standingOf(task)}`);
  return ['Tasks that you have assigned to the person:', ...lines].join('\n');
}
