import type { MessageState, WaitingFor } from './states.ts';

const WAITING: Record<WaitingFor, string> = {
  starting: 'the engine to finish starting',
  dialog: 'a person to answer the agent',
  draft: 'the half-typed line in its terminal to be sent or cleared',
  turn: 'the current turn to end',
  runner: 'the runner to come back',
  earlier: 'an earlier message',
  time: 'the time to try again',
};

type Progress = { state: MessageState; reason?: string | null; waitingFor?: WaitingFor | null };

export function didNotEnter({ state }: Progress): boolean {
  return state === 'returned' || state === 'cancelled';
}

/** Where a message stands, in the same words for a tool's result and for each later change. */
export function describeMessage({ state, reason, waitingFor }: Progress, session = 'the session'): string {
  switch (state) {
    case 'delivered':
      return `Delivered to ${session}.`;
    case 'delivering':
      return `Being typed into ${session}, and not confirmed yet.`;
    case 'queued':
      return `Queued for ${session}${waitingFor ? `: it waits for ${WAITING[waitingFor] ?? waitingFor}` : ''}. Do not send it again.`;
    case 'unconfirmed':
      return `Typed into ${session}, but not confirmed. ${reason} Read the session before you send it again.`;
    case 'returned':
      return `It did not enter ${session}. ${reason}`;
    case 'cancelled':
      return `It was cancelled before it reached ${session}.`;
    default:
      return `The message to ${session} is ${state}.`;
  }
}
