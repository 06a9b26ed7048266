import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { hashSecret, newSecret } from '../../../apps/api/src/identity/secrets.ts';
import type { Env } from '../../support/cli.ts';
import { type Stack, startStack } from '../../support/stack.ts';

const RUNNERS_PER_MEMBER = 10;
const MEMBERS_PER_ORG = 10;

/** The built server, with no process of a runner beside it. */
export async function startSite(env: Env = {}): Promise<Stack> {
  const stack = await startStack({
    repos: [],
    serverEnv: { ...env, NODE_OPTIONS: process.env.FARHAND_BENCH_NODE_OPTIONS },
  });
  onTestFinished(() => stack.close());
  await stack.stopRunner();
  return stack;
}

/** Writes orgs, their admins with a token each, and paired runners with a live session each. */
export async function populate({ sql }: Stack, runnerCount: number) {
  const groups = (items: number, size: number) => Array.from({ length: Math.ceil(items / size) }, (_, index) => index);
  const memberNumbers = groups(runnerCount, RUNNERS_PER_MEMBER);
  const orgIds = groups(memberNumbers.length, MEMBERS_PER_ORG).map(() => randomUUID());
  const members = memberNumbers.map((number) => ({
    orgId: orgIds[Math.floor(number / MEMBERS_PER_ORG)],
    userId: randomUUID(),
    token: newSecret('fh'),
  }));
  const runners = groups(runnerCount, 1).map((number) => ({
    ...members[Math.floor(number / RUNNERS_PER_MEMBER)],
    runnerId: randomUUID(),
    sessionId: randomUUID(),
    secret: newSecret('fhr'),
  }));
  const rows = runners.map(({ orgId, userId, runnerId, sessionId, token, secret }) => ({
    org: orgId,
    person: userId,
    runner: runnerId,
    session: sessionId,
    token: hashSecret(token),
    secret: hashSecret(secret),
  }));

  await sql.begin(async (tx) => {
    await tx`create temporary table given on commit drop as select * from jsonb_to_recordset(${tx.json(rows)})
      as given (org uuid, person uuid, runner uuid, session uuid, token text, secret text)`;
    await tx.unsafe(`
      insert into identity.orgs (id, name) select distinct org, org::text from given;
      insert into identity.users (id, name, email) select distinct person, 'Dev', person || '@example.com' from given;
      insert into identity.members (id, org_id, user_id, role) select distinct person, org, person, 'admin' from given;
      insert into identity.api_tokens (member_id, name, hash) select distinct person, 'bench', token from given;
      insert into identity.runner_secrets (runner_id, org_id, hash) select runner, org, secret from given;
      insert into runners (id, org_id, owner_id, name) select runner, org, person, 'laptop' from given;
      insert into repos (id, org_id, runner_id, path, name, engine)
        select runner, org, runner, '/code/app', 'app', 'claude' from given;
      insert into timelines (id, org_id) select session, org from given;
      insert into sessions (id, org_id, owner_id, runner_id, repo_id, engine, state)
        select session, org, person, runner, runner, 'claude', 'live' from given`);
  });
  await sql`analyze`;
  return {
    runners,
    /** One runner of each member, and one of each org. */
    ofEachMember: runners.filter((_, number) => number % RUNNERS_PER_MEMBER === 0),
    ofEachOrg: runners.filter((_, number) => number % (RUNNERS_PER_MEMBER * MEMBERS_PER_ORG) === 0),
  };
}
