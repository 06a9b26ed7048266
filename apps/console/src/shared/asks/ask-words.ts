import type { Ask, AskAnswer, AskKind } from '@farhand/protocol';
import { AppWindow, ListTodo, type LucideIcon, MessageCircleQuestion, ShieldQuestion } from 'lucide-react';

const TASKS: AskKind[] = ['do', 'answer', 'choose'];
const BLOCKING: Partial<Record<AskKind, { label: string; icon: LucideIcon }>> = {
  permission: { label: 'Approval', icon: ShieldQuestion },
  question: { label: 'Question', icon: MessageCircleQuestion },
  dialog: { label: 'Dialog', icon: AppWindow },
};

export const isTask = (ask: Ask): boolean => TASKS.includes(ask.kind);
export const isUndelivered = ({ delivery }: Ask): boolean => delivery !== null && delivery.state !== 'delivered';

export function lookOf(ask: Ask): { label: string; icon: LucideIcon } {
  if (isTask(ask)) return { label: `Task #${ask.number}`, icon: ListTodo };
  return BLOCKING[ask.kind] ?? { label: 'Request', icon: MessageCircleQuestion };
}

/** What was done, and the person's own words. */
function describeAnswer(answer: AskAnswer): [string, string?] {
  if ('decision' in answer) {
    if (answer.decision === 'deny') return ['Denied', answer.reason];
    if (answer.decision !== 'allow') return ['Answered'];
    return [answer.scope === 'session' ? 'Allowed for the session' : 'Allowed'];
  }
  if ('retry' in answer) return [answer.retry === true ? 'Tried again' : 'Set to continue at the reset'];
  if ('reject' in answer) return ['Rejected', answer.reject];
  if ('done' in answer) return ['Done', answer.text];
  if ('answers' in answer) return ['Answered', answer.answers.join('\n')];
  return ['Answered', ['option' in answer && answer.option, answer.text].filter(Boolean).join('\n')];
}

export function outcomeOf({ state, answer, answeredBy, note }: Ask): { outcome: string; words?: string } {
  if (!answer && state === 'cancelled') return { outcome: `Cancelled. ${note ?? ''}` };
  if (!answer) return { outcome: note ?? (state === 'answered' ? 'Answered' : 'Closed') };
  const [verb, words] = describeAnswer(answer);
  return { outcome: answeredBy ? `${verb} by ${answeredBy.name}` : verb, words };
}
