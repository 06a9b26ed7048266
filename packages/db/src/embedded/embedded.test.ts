import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import postgres from 'postgres';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { systemBinDirs } from './binaries.ts';
import { findEmbeddedPostgres, startEmbeddedPostgres } from './index.ts';

// mkdtemp makes a 0700 folder, which as root is out of the reach of the account that Postgres runs as.
const scratch = mkdtempSync(join(tmpdir(), 'farhand embedded-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function query(url, text) {
  const sql = postgres(url);
  return [...(await sql.unsafe(text).finally(() => sql.end()))];
}

/** A stopped cluster with one row, which the tests expect to find again. */
async function makeCluster(dir, systemDirs) {
  const { url, stop } = await startEmbeddedPostgres(dir, systemDirs);
  await query(url, 'create table kept as select 7 as n').finally(stop);
}

describe.each([
  ['the binaries found on the machine', systemBinDirs()],
  ['the bundled binaries', []],
])('with %s', (name, systemDirs) => {
  const dir = join(scratch, name);
  const pidFile = join(dir, 'data/postmaster.pid');
  beforeAll(() => makeCluster(dir, systemDirs));

  it('makes a UTF8 cluster on loopback that wants its private password', async () => {
    const { url, stop } = await startEmbeddedPostgres(dir, systemDirs);
    try {
      expect(await query(url, `select lower('É') as folded, current_setting('listen_addresses') as host`)).toEqual([
        { folded: 'é', host: '127.0.0.1' },
      ]);
      await expect(query(url.replace(/:\w+@/, ':wrong@'), 'select 1')).rejects.toThrow(/password authentication/);
      expect(statSync(join(dir, 'password')).mode & 0o777).toBe(0o600);
      expect(await findEmbeddedPostgres(dir)).toBe(url);
    } finally {
      await stop();
    }
    expect(await findEmbeddedPostgres(dir)).toBeUndefined();
  });

  it('reopens with binaries of its own major version, whatever is found first', async () => {
    const { url, stop } = await startEmbeddedPostgres(dir);
    expect(await query(url, 'select n from kept').finally(stop)).toEqual([{ n: 7 }]);
  });

  it('runs until the last of its users stops', async () => {
    const first = await startEmbeddedPostgres(dir);
    const second = await startEmbeddedPostgres(dir);
    await second.stop();
    expect(await query(first.url, 'select n from kept').finally(first.stop)).toEqual([{ n: 7 }]);
    expect(await findEmbeddedPostgres(dir)).toBeUndefined();
  });

  it('starts over a pid file whose pid is now another program, and leaves that program alone', async () => {
    const before = await startEmbeddedPostgres(dir);
    const { uid, gid } = statSync(pidFile);
    const lines = readFileSync(pidFile, 'utf8').split('\n');
    await before.stop();
    const other = spawn('sleep', ['60'], { uid, gid, cwd: '/' });
    writeFileSync(pidFile, [other.pid, ...lines.slice(1)].join('\n'));

    const { url, stop } = await startEmbeddedPostgres(dir);
    expect(await query(url, 'select n from kept').finally(stop)).toEqual([{ n: 7 }]);
    other.kill('SIGTERM');
    expect(await once(other, 'exit')).toEqual([null, 'SIGTERM']);
  });
});

describe('after a power cut', () => {
  const dir = join(scratch, 'power cut');
  beforeAll(() => makeCluster(dir, []));

  it.each([
    ['empty', () => ''],
    ['cut short', (text) => text.slice(0, 1)],
    ['full of NULs', (text) => '\0'.repeat(text.length)],
  ])('opens with a password file and a pid file that are %s', async (_, damage) => {
    const before = await startEmbeddedPostgres(dir);
    const files = ['password', 'data/postmaster.pid'].map((name) => join(dir, name));
    const texts = files.map((file) => readFileSync(file, 'utf8'));
    await before.stop();
    for (const [index, file] of files.entries()) {
      writeFileSync(file, damage(texts[index]));
      utimesSync(file, 0, 0);
    }
    const { url, stop } = await startEmbeddedPostgres(dir);
    expect(await query(url, 'select n from kept').finally(stop)).toEqual([{ n: 7 }]);
  });
});

it('names the version that a cluster needs when no binaries have it', async () => {
  const dir = join(scratch, 'future');
  mkdirSync(join(dir, 'data'), { recursive: true });
  writeFileSync(join(dir, 'data/PG_VERSION'), '99\n');
  await expect(startEmbeddedPostgres(dir)).rejects.toThrow(/needs Postgres 99, which is not installed/);
});
