import { prepared, type Transaction } from '@farhand/db';
import { shortId } from '@farhand/protocol';
import { sql } from 'drizzle-orm';

type Target = { session: string | null; repo: string | null; machine: string };

const findPlace = prepared<{ id: string }, Target>(
  ({ id }) => sql`
    select sessions.id as session, repos.name as repo, runners.name as machine
    from (select ${id}::uuid as id) target
    left join sessions on sessions.id = target.id
    left join repos on repos.id = coalesce(sessions.repo_id, target.id)
    join runners on runners.id = coalesce(repos.runner_id, target.id)`,
);

/** Names a session, a repo or a machine, and where it is. Never a session's title, which is its owner's text. */
export async function nameTarget(tx: Transaction, id: string | null): Promise<Record<string, string>> {
  const [place] = id ? await findPlace(tx, { id }) : [];
  if (!place) return {};
  const { session, repo, machine } = place;
  return { ...(session && { session: shortId(session) }), ...(repo && { repo }), machine };
}
