import type { Overview } from '@farhand/protocol';
import { counted } from '../../lib/counted.ts';
import { unreadOf } from '../../shared/sessions/unread.ts';

/** Why an inbox with no open card may still not say that nothing needs the person. */
export function caveatsOf(overview: Overview): string[] {
  // A stop or a reap closes the card of a failed turn.
  const failed = unreadOf(overview).filter(({ state, lastTurn }) => state === 'ended' && lastTurn?.error);
  const unheard = overview.open.filter(({ agent, connectivity }) => agent && connectivity !== 'online');
  const machines = new Set(unheard.map(({ runnerName, connectivity }) => `${runnerName} is ${connectivity}`));
  return [
    ...(failed.length > 0 ? [`${counted(failed.length, 'session')} ended with a failed turn.`] : []),
    ...[...machines].map((machine) => `${machine}. What its agents ask arrives when it is back.`),
  ];
}
