import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Api } from '../support/api.ts';
import { createDatabase } from '../support/database.ts';
import { Stack } from '../support/stack.ts';
import { FIXTURES, sha256, TOKENS } from './fixtures/release.ts';
import { restore } from './support/restore.ts';

it('ties the login tokens that were stored to their machines, and ends those of revoked ones', async () => {
  const stack = new Stack(await createDatabase());
  onTestFinished(() => stack.close());
  await restore(stack.database.url, readFileSync(join(FIXTURES, '0.1.0-41abdf8/database.sql'), 'utf8'));
  for (const [token, machine] of [
    ['fh_second-login', 'laptop'],
    ['fh_never-paired', 'elsewhere'],
  ]) {
    await stack.sql`insert into identity.api_tokens (member_id, name, hash, created_at)
      select member_id, ${`farhand login on ${machine}`}, ${sha256(token)}, created_at + interval '1 day'
      from identity.api_tokens where hash = ${sha256(TOKENS.laptop)}`;
  }
  await stack.startServer();
  const tokens = [TOKENS.lostLaptop, TOKENS.laptop, 'fh_second-login', 'fh_never-paired', TOKENS.owner];
  const statuses = () => Promise.all(tokens.map(async (one) => (await new Api(stack.url, one).get('/v1/me')).status));
  expect(await statuses()).toEqual([401, 200, 200, 200, 200]);

  const api = new Api(stack.url, TOKENS.owner);
  for (const { id } of await api.list('GET /v1/runners')) await api.call('DELETE /v1/runners/{id}', { id });
  expect(await statuses()).toEqual([401, 401, 401, 200, 200]);
});
