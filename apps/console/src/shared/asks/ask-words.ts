import { type Ask, type AskKind, isTask } from '@farhand/protocol';
import {
  AppWindow,
  CircleAlert,
  FileText,
  ListTodo,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldQuestion,
} from 'lucide-react';
import type { Tone } from '../../ui/status.tsx';

const BLOCKING: Partial<Record<AskKind, { label: string; icon: LucideIcon }>> = {
  permission: { label: 'Approval', icon: ShieldQuestion },
  question: { label: 'Question', icon: MessageCircleQuestion },
  dialog: { label: 'Dialog', icon: AppWindow },
  error: { label: 'Failed turn', icon: CircleAlert },
};
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const DAY = new Intl.DateTimeFormat(undefined, { weekday: 'short', month: 'short', day: 'numeric' });

export { isTask };
export const isUndelivered = ({ delivery }: Ask): boolean => delivery !== null && delivery.state !== 'delivered';
/** The server takes its answer. Any other goes straight to the machine, which must be online. */
export const isAnswerableOffline = (ask: Ask): boolean => isTask(ask) || ask.kind === 'error';

/** Such as "at 15:40", or "on Fri, 1 Jan at 09:00", in the reader's time zone. */
export function localTime(at: string): string {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return `${isToday ? '' : `on ${DAY.format(date)} `}at ${TIME.format(date)}`;
}

export function toneOf(ask: Ask): Tone {
  if (ask.state !== 'open') return 'muted';
  if (ask.kind === 'error') return 'bad';
  return isTask(ask) ? 'busy' : 'warn';
}

export function lookOf(ask: Ask): { label: string; icon: LucideIcon } {
  if (isTask(ask)) return { label: `Task #${ask.number}`, icon: ListTodo };
  if (ask.detail.plan) return { label: 'Plan', icon: FileText };
  return BLOCKING[ask.kind] ?? { label: 'Request', icon: MessageCircleQuestion };
}
