import { isInTurn, outlivesHandOver, type Runner, type Session } from '@farhand/protocol';

/** What becomes of the present session, if it still runs. */
export function consequencesFor(
  session: Session,
  { engines }: Runner,
  hasRun: boolean,
  waiting: number,
): string | undefined {
  const { state, watching, engineLabel, continuesAt } = session;
  if (state === 'ended') return undefined;
  if (watching)
    return `Farhand only watches this conversation, and cannot stop it. Stop ${engineLabel} where it runs, or both will edit the same folder.`;
  if (outlivesHandOver(session, engines)) return undefined;
  const when = isInTurn(session) ? ' in the middle of its turn' : '';
  return [
    `${engineLabel} will be stopped${when}, with all that it started. Its files and timeline are kept.`,
    hasRun && 'Its run will stop.',
    continuesAt && 'It will not try its failed turn again.',
    waiting === 1 && 'Its waiting message will be returned.',
    waiting > 1 && `Its ${waiting} waiting messages will be returned.`,
  ]
    .filter(Boolean)
    .join(' ');
}
