import { asks } from '@farhand/db';
import { type Ask, Failure } from '@farhand/protocol';
import { type SQL, sql } from 'drizzle-orm';

/** Tasks that are open, or answered and not yet heard. Spelt as in the partial index. */
export const isUnfinishedTask: SQL = sql`(${asks.number} is not null and (${asks.state} = 'open' or ${asks.delivery} ->> 'state' <> 'delivered'))`;

/** For an answer that came second: who or what won. */
export function alreadyAnswered({
  state,
  answer,
  answeredBy,
  note,
}: Pick<Ask, 'state' | 'answer' | 'answeredBy' | 'note'>): Failure {
  const verb = answer && 'decision' in answer ? { allow: 'allowed', deny: 'denied' }[answer.decision] : 'answered';
  const winner = answeredBy ? `${answeredBy.name} has already ${verb} this.` : `This ask is already ${state}.`;
  return new Failure('conflict', [winner, note, 'Your answer was not used.'].filter(Boolean).join(' '));
}
