import { originOf, type Row } from './rows.ts';

/** What has been seen of one turn, whose start may be on an older page. */
type Turn = { errors: Row[]; prompt?: Row; interruption?: Row; failure?: { row: Row; text: string } };

function saysTheSame({ event }: Row, words: string): boolean {
  const text = event.type === 'agent.error' ? event.data.text.trim() : '';
  return words !== '' && (text.includes(words) || words.includes(text));
}

/**
 * Gives each turn's ending one row. A failure can come as an error, as the turn's end and as an ask, and an
 * interruption as its own event and as the turn's end. A turn that completed needs none.
 */
export function markTurns(rows: Row[]): Row[] {
  const kept = new Set(rows);
  const failures = new Map<string | undefined, Row>();
  let turn: Turn = { errors: [] };

  function cover(error: Row): boolean {
    const { failure } = turn;
    if (!failure || !saysTheSame(error, failure.text)) return false;
    failure.row.covers = [...(failure.row.covers ?? []), error.event.seq];
    return kept.delete(error);
  }

  for (const row of rows) {
    const { type, data } = row.event;
    if (originOf(row.event).agentId !== undefined) continue;
    if (type === 'turn.started') {
      turn = { errors: [] };
      kept.delete(row);
    } else if (type === 'user.message') {
      turn = { errors: turn.errors, prompt: row };
    } else if (type === 'agent.error') {
      if (!cover(row)) turn.errors.push(row);
    } else if (type === 'turn.interrupted') {
      if (turn.interruption) kept.delete(row);
      turn.interruption ??= row;
    } else if (type === 'turn.ended') {
      if (data.outcome === 'failed') {
        turn.failure = { row, text: data.error?.text ?? '' };
        failures.set(data.turnId, row);
      } else if (data.outcome !== 'interrupted') kept.delete(row);
      else {
        if (turn.interruption) kept.delete(turn.interruption);
        turn.interruption = row;
        if (data.takenBack && turn.prompt) {
          turn.prompt.fate = 'taken-back';
          kept.delete(row);
        }
      }
      for (const error of turn.errors.splice(0)) if (!cover(error)) error.fate = 'passed';
    } else if (type === 'ask.state' && data.kind === 'error') {
      const failure = failures.get(data.detail.turnId);
      if (!failure) continue;
      failure.event = row.event;
      kept.delete(row);
    }
  }
  return [...kept];
}
