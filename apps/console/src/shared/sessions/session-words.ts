import type { Connectivity, TurnError } from '@farhand/protocol';
import { type Activity, type EndReason, mayStillRun, type Session } from '@farhand/protocol';
import type { StatusWords } from '../../ui/status.tsx';
import { UNKNOWN_STATUS } from '../../ui/status.tsx';

const ACTIVITY: Record<Activity, StatusWords> = {
  working: { tone: 'busy', label: 'Working' },
  waiting: { tone: 'warn', label: 'Needs you' },
  idle: { tone: 'good', label: 'Idle' },
  unknown: { tone: 'good', label: 'Live' },
};

const NOT_ONLINE: Record<Exclude<Connectivity, 'online'>, string> = {
  outdated: 'Machine outdated',
  offline: 'Machine offline',
  revoked: 'Machine offline',
  never_paired: 'Machine offline',
};

const FAILURES: Partial<Record<TurnError['kind'], string>> = {
  usage_limit: 'Usage limit',
  rate_limit: 'Rate limited',
  auth: 'Signed out',
  billing: 'Billing problem',
};

type Ending = StatusWords & { sentence: string };

const ENDINGS: Record<EndReason, Ending> = {
  exited: { tone: 'muted', label: 'Exited', sentence: 'The process exited' },
  stopped: { tone: 'muted', label: 'Stopped', sentence: 'The session was stopped' },
  idle: { tone: 'muted', label: 'Reaped', sentence: 'The idle session was reaped' },
  lost: { tone: 'bad', label: 'Lost', sentence: 'The process was lost' },
  launch_failed: { tone: 'bad', label: 'Failed to start', sentence: 'The engine failed to start' },
};

const CUT_OFF: Ending = { tone: 'warn', label: 'Cut off', sentence: 'The session was cut off' };
const UNKNOWN_ENDING: Ending = { tone: 'muted', label: 'Ended', sentence: 'The session ended' };

export function endingOf(reason: EndReason | null, detail: string | null | undefined): Ending {
  return mayStillRun(detail) ? CUT_OFF : (ENDINGS[reason ?? 'exited'] ?? UNKNOWN_ENDING);
}

export function endedSentence({ watching, endReason, endDetail }: Session): string {
  return watching ? 'Watching stopped' : endingOf(endReason, endDetail).sentence;
}

/** The words of the dialog that confirms a stop. */
export function stopWords(session: Session): { title: string; action: string; children: string } {
  if (session.watching) {
    const children = 'The conversation itself is not touched, and the timeline so far is kept.';
    return { title: 'Stop watching?', action: 'Stop watching', children };
  }
  const children = `This ends ${session.engineLabel} in ${session.repoName} on ${session.runnerName}, and all that it started. Its timeline and last screen are kept.`;
  return { title: 'Stop this session?', action: 'Stop session', children };
}

export function sessionName(session: Session): string {
  return session.title ?? session.engineLabel;
}

export function startedByWords({ startedBy }: Session): string {
  return startedBy ? ` · started by ${startedBy.name}` : '';
}

export function failureWords(error: TurnError | null | undefined): string | undefined {
  return FAILURES[error?.kind ?? 'other'];
}

/** Undefined unless its last turn failed. While it works or waits for an answer, that is the newer fact. */
function failedStatus({ lastTurn, activity, continuesAt }: Session): StatusWords | undefined {
  if (lastTurn?.outcome !== 'failed' || activity === 'working' || activity === 'waiting') return undefined;
  return { tone: 'bad', label: continuesAt ? 'Will retry' : (failureWords(lastTurn.error) ?? 'Failed') };
}

/** An ending is final. Any other state is shown only while both the server and the machine are reachable. */
export function sessionStatus(session: Session, fresh: boolean): StatusWords {
  if (session.state === 'ended' && session.successorId)
    return { tone: 'muted', label: session.handedOver ? 'Handed over' : 'Resumed' };
  if (session.state === 'ended') return endingOf(session.endReason, session.endDetail);
  if (!fresh) return UNKNOWN_STATUS;
  if (session.connectivity !== 'online') return { tone: 'muted', label: NOT_ONLINE[session.connectivity] ?? 'Unknown' };
  if (session.state !== 'live' && session.state !== 'starting') return UNKNOWN_STATUS;
  const failed = failedStatus(session);
  if (failed) return failed;
  if (session.watching) return { tone: 'good', label: 'Watching' };
  if (session.settingUp) return { tone: 'busy', label: 'Setting up' };
  if (session.state === 'starting') return { tone: 'busy', label: 'Starting' };
  return ACTIVITY[session.hold === 'dialog' || session.needsYou ? 'waiting' : session.activity] ?? UNKNOWN_STATUS;
}
