import {
  type ContextUse,
  describeSuccession,
  mayStillRun,
  type Session,
  shortId,
  type TurnEnding,
  type TurnError,
} from '@farhand/protocol';

export function formatTime(iso: string): string {
  return `${iso.slice(0, 16).replace('T', ' ')} UTC`;
}

function kindOf({ kind }: TurnError): string {
  return kind === 'other' ? '' : ` (${kind.replaceAll('_', ' ')})`;
}

/** To follow "The turn": "failed (auth): Invalid API key". */
export function describeOutcome({
  outcome,
  error,
}: Pick<TurnEnding, 'outcome'> & { error?: TurnError | null }): string {
  if (!error) return outcome === 'interrupted' ? 'was interrupted.' : `${outcome}.`;
  const retry = error.retryAt ? ` Try again at ${formatTime(error.retryAt)}.` : '';
  return `${outcome}${kindOf(error)}: ${error.text.replace(/(?<![.!?])$/, '.')}${retry}`;
}

export function describeEnd({ id, endReason, endDetail, successorId, handedOver }: Session): string {
  const how = mayStillRun(endDetail) ? 'was cut off' : `has ended (${endReason})`;
  const resumed = successorId && `It was ${describeSuccession({ handedOver }, successorId)}.`;
  return [`Session ${shortId(id)} ${how}.`, endDetail, resumed].filter(Boolean).join(' ');
}

export function percentUsed({ used, size }: ContextUse): string {
  return `${Math.round((100 * used) / size)}%`;
}

/** A session is called live only while its runner is online, and idle only if its last turn did not fail. */
function standing({
  state,
  endReason,
  connectivity,
  activity,
  hold,
  watching,
  settingUp,
  lastTurn,
}: Session): string[] {
  const failed = lastTurn?.outcome === 'failed' && `failed${lastTurn.error ? kindOf(lastTurn.error) : ''}`;
  const andFailure = (words: string): string[] => (failed ? [words, `last turn ${failed}`] : [words]);
  if (state === 'ended') return andFailure(`ended (${endReason})`);
  if (connectivity !== 'online') return andFailure(`runner ${connectivity}`);
  if (watching) return andFailure('watching');
  if (settingUp) return ['setting up'];
  if (state !== 'live') return [state];
  if (hold === 'dialog') return ['waiting'];
  if (failed && (activity === 'idle' || activity === 'unknown')) return [failed];
  return [activity === 'unknown' ? state : activity];
}

export function statusOf(session: Session): string {
  const words = standing(session);
  const saysSo = words.some((word) => /failed|waiting/.test(word));
  const continues = session.continuesAt && `continues at ${formatTime(session.continuesAt)}`;
  return [...words, continues, session.needsYou && !saysSo && 'needs you', session.unread && 'unread']
    .filter(Boolean)
    .join(', ');
}
