import type { Stack } from './stack.ts';

/** Rows as the server leaves them, each with a screen: a fifth reaped, some pinned or archived, and pairs that ended together. */
export async function seedEndedSessions({ sql, org, repo }: Stack, count: number): Promise<void> {
  await sql`
    with made as (insert into timelines (org_id) select ${org.orgId} from generate_series(1, ${count}::int) returning id),
    ended as (
      insert into sessions (id, org_id, owner_id, runner_id, repo_id, engine, state, end_reason, title, branch, pinned, archived, ended_at)
      select id, ${org.orgId}, ${org.userId}, ${repo.runnerId}, ${repo.id}, 'shell', 'ended',
        case when n % 5 = 0 then 'idle' else 'stopped' end, 'Task ' || n, 'main', n % 21 = 0, n % 11 = 0,
        now() - n / 2 * interval '1 minute'
      from (select id, row_number() over () as n from made) numbered returning id)
    insert into screens (org_id, session_id, text, captured_at)
    select ${org.orgId}, id, repeat(E'a line of output\\n', 30), now() from ended`;
}
