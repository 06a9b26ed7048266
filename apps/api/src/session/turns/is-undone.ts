import { sessions, turns } from '@farhand/db';
import { type SQL, sql } from 'drizzle-orm';
import { WORKSPACE_ID } from '../workspace.ts';

const UNDONE_AT = sql`to_timestamp((turns.changes -> 'undo' ->> 'undoneAt')::float8 / 1000)`;

function listsAllFiles(turn: string): SQL {
  return sql.raw(`(${turn}.changes -> 'totals' ->> 'files')::int = jsonb_array_length(${turn}.changes -> 'files')`);
}

/** A restore undid the turn, and no turn of the workspace may have changed one of its files since. */
export const IS_UNDONE: SQL<boolean> = sql`(case when ${UNDONE_AT} is null then false else not exists (
  select from ${sessions} join ${turns} later on later.session_id = sessions.id
  where (sessions.repo_id, ${WORKSPACE_ID}) = (select repo_id, ${WORKSPACE_ID} from ${sessions} where id = turns.session_id)
    and later.started_at > ${UNDONE_AT} and later.changes is not null
    and later.changes -> 'totals' ->> 'files' is distinct from '0'
    and ((${listsAllFiles('later')} and ${listsAllFiles('turns')}) is not true or exists (
      select from jsonb_array_elements(later.changes -> 'files') file
      where turns.changes -> 'files' @> jsonb_build_array(jsonb_build_object('path', file -> 'path'))))) end)`;
