import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type EmbeddedPostgres, startEmbeddedPostgres } from '@farhand/db/embedded';
import postgres from 'postgres';
import { afterAll, beforeAll, expect } from 'vitest';
import { Api } from '../support/api.ts';
import type { Env } from '../support/cli.ts';
import { story } from '../support/story.ts';
import { UpHome } from '../support/up.ts';
import { askShell } from './support/main-job.ts';
import { followManual, postgresEnv } from './support/manual.ts';
import { describeIf, POSTGRES_BIN, run } from './support/programs.ts';

// One installation, with one shell that never stops, moves through each procedure in turn.
describeIf(POSTGRES_BIN, 'the documented backups', 'Install Postgres 15 or later, with its clients.', () => {
  const clusters: EmbeddedPostgres[] = [];
  const passwords = { OWNER_PASSWORD: "the owner's", BACKUP_PASSWORD: 'for-backups' };
  let scratch: UpHome;
  let up: Awaited<ReturnType<UpHome['up']>>;
  let FARHAND_PORT: string;
  let cookie: string;
  let session;
  let events;
  let stranger: Api;

  const options = (env?: Env) => ({
    cwd: scratch.dir,
    env: { ...scratch.env, PATH: [POSTGRES_BIN, scratch.env.PATH].join(delimiter), ...passwords, ...env },
  });
  const follow = (heading: string, env?: Env) => followManual(heading, options(env));

  /** Restores the dump into a cluster that has never heard of Farhand's roles. */
  async function restoreDump(): Promise<{ admin: Env; ownerUrl: string }> {
    const cluster = await startEmbeddedPostgres(join(scratch.dir, `cluster${clusters.length}`));
    clusters.push(cluster);
    await follow('Restore a dump', postgresEnv(cluster.url));
    const login = { username: 'farhand_owner', password: passwords.OWNER_PASSWORD, pathname: 'farhand' };
    return { admin: postgresEnv(cluster.url), ownerUrl: Object.assign(new URL(cluster.url), login).href };
  }

  async function expectAllBack(): Promise<void> {
    const { api } = up;
    await expect
      .poll(() => api.list('GET /v1/runners'))
      .toMatchObject([{ id: session.runnerId, connectivity: 'online' }]);
    expect((await api.events(session.id)).slice(0, events.length)).toEqual(events);
    expect(await askShell(api, 'echo $$')).toEqual({ output: String(session.pid), sessionId: session.id });
    expect((await new Api(api.url).fetch('/v1/me', { headers: { cookie } })).status).toBe(200);
    await expect
      .poll(() => api.list('GET /v1/search', { query: { q: 'marmalade' } }))
      .toMatchObject([{ sessionId: session.id }]);
    expect((await stranger.get(`/v1/sessions/${session.id}`)).status).toBe(404);
  }

  beforeAll(async () => {
    scratch = new UpHome();
    up = await scratch.up();
    const { api } = up;
    FARHAND_PORT = new URL(api.url).port;
    const { sessionId } = await askShell(api, 'echo marmalade');
    session = await api.call('GET /v1/sessions/{id}', { id: sessionId });
    events = await api.events(sessionId);
    const signedIn = await api.fetch('/v1/sign-in', {
      method: 'POST',
      headers: { 'content-type': 'application/json', origin: api.url },
      body: JSON.stringify({ code: up.link.split('#code=')[1] }),
    });
    cookie = signedIn.headers.getSetCookie()[0].split(';')[0];
    const other = await scratch.cli(['admin', 'create-org', 'Other', '--owner', 'other@example.com', '--json']);
    stranger = new Api(api.url, JSON.parse(other.stdout).token);
  });
  afterAll(async () => {
    await up?.process.stop();
    await Promise.all(clusters.map((cluster) => cluster.stop()));
    await scratch?.close();
  });

  story('bring one installation back, by each procedure in turn', (step) => {
    step('copies an embedded Postgres only while it is stopped, and restores the copy', async () => {
      const archive = join(scratch.dir, 'farhand-server.tar');
      await expect(follow('Copy the embedded Postgres')).rejects.toMatchObject({
        stderr: expect.stringContaining('still running'),
      });
      expect(existsSync(archive)).toBe(false);

      await up.process.stop();
      await follow('Copy the embedded Postgres');
      expect(statSync(archive).mode & 0o077).toBe(0);
      rmSync(join(scratch.home, 'server'), { recursive: true });
      await follow('Restore a copy');
      up = await scratch.up({ FARHAND_PORT });
      await expectAllBack();
    });

    step('dumps a running embedded Postgres, dumps that as no superuser, and serves from a fresh cluster', async () => {
      await follow('Dump the embedded Postgres');
      const FARHAND_SECRET = readFileSync(join(scratch.home, 'server/secret'), 'utf8');
      await up.process.stop();
      scratch.spawn(['runner']);

      const first = await restoreDump();
      rmSync(join(scratch.dir, 'farhand.dump'));
      const asOwner = { ...first.admin, PGUSER: 'farhand_owner', PGPASSWORD: passwords.OWNER_PASSWORD };
      await expect(run(['pg_dump', 'farhand'], options(asOwner))).rejects.toThrow(/row-level security/);
      await follow('A role for backups', first.admin);
      await follow('Dump', { ...first.admin, PGUSER: 'farhand_backup', PGPASSWORD: passwords.BACKUP_PASSWORD });
      expect(statSync(join(scratch.dir, 'farhand.dump')).mode & 0o077).toBe(0);

      const { ownerUrl } = await restoreDump();
      const FARHAND_HOME = join(scratch.dir, 'new-server');
      up.process = scratch.spawn(['server'], { DATABASE_URL: ownerUrl, FARHAND_HOME, FARHAND_PORT, FARHAND_SECRET });
      await up.process.waitFor(/Farhand is serving/);
      await expectAllBack();
      const sql = postgres(ownerUrl);
      expect([...(await sql`select id from sessions`.finally(() => sql.end()))]).toEqual([]);
    });
  });
});
