import { prepared, repos, runners } from '@farhand/db';
import { type Inventory, mapStrings, maskSecrets, storable } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import { followMoves } from './follow-moves.ts';

const saveMachine = prepared<{ runnerId: string; engines: string; roots: string; clones: string }>(
  ({ runnerId, engines, roots, clones }) => sql`
    update ${runners} set engines = ${engines}, roots = ${roots}, clones = ${clones}
    where id = ${runnerId} and (engines <> ${engines} or roots <> ${roots} or clones <> ${clones})`,
);

/** A row that has not changed is neither written nor locked, since most greetings repeat the last. */
const saveRepos = prepared<{ runnerId: string; json: string }>(
  ({ runnerId, json }) => sql`
    with given as (
      select * from jsonb_to_recordset(${json}::jsonb) as given (path text, name text, engine text, choices jsonb)),
    removed as (
      update ${repos} set removed_at = now()
      where runner_id = ${runnerId} and removed_at is null and path not in (select path from given))
    insert into ${repos} (runner_id, path, name, engine, choices)
    select ${runnerId}::uuid, path, name, engine, choices from given
    except select runner_id, path, name, engine, choices from ${repos} where runner_id = ${runnerId} and removed_at is null
    on conflict (runner_id, path) do update
    set name = excluded.name, engine = excluded.engine, choices = excluded.choices, removed_at = null`,
);

/** The machine's owner decides what exists there; the server only keeps a copy. */
export async function syncInventory(tx: Tx, runnerId: string, reported: Inventory): Promise<void> {
  const json = (list: unknown[]): string => JSON.stringify(mapStrings(list, storable));
  const { engines, roots = [], clones = [] } = reported;
  const listed = reported.repos.map((repo) => ({ ...repo, name: maskSecrets(repo.name) }));
  await followMoves(tx, runnerId, listed);
  await Promise.all([
    saveMachine(tx, { runnerId, engines: json(engines), roots: json(roots), clones: json(clones) }),
    saveRepos(tx, { runnerId, json: json(listed) }),
  ]);
}
