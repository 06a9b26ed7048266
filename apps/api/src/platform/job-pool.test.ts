import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { migrateDatabase, openDatabase } from '@farhand/db';
import { freePort, startEmbeddedPostgres } from '@farhand/db/embedded';
import postgres from 'postgres';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { openJobPool } from './job-pool.ts';

const MIGRATIONS = fileURLToPath(new URL('../../../../packages/db/migrations', import.meta.url));
const PASSWORD = 'p@ss/w#rd+%é';
const LOGIN = `${encodeURIComponent('app@corp')}:${encodeURIComponent(PASSWORD)}`;
const WHO = `select ssl, current_setting('statement_timeout') as timeout from pg_stat_ssl where pid = pg_backend_pid()`;
const dir = mkdtempSync(join(tmpdir(), 'farhand-test-'));
// A socket's path must be short, and Postgres may run as another user.
const shared = mkdtempSync('/tmp/farhand-test-');
let cluster;
let port;

function certificate(name, ...args) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-pkeyopt', 'ec_param_enc:named_curve'];
  const files = ['-nodes', '-keyout', `${name}.key`, '-out', `${name}.crt`, '-subj', `/CN=${name}`];
  execFileSync('openssl', ['req', ...key, ...files, ...args], { cwd: shared, stdio: 'pipe' });
}

// A cluster of its own, with TLS from a private authority, a certificate for `localhost` alone, and a Unix socket.
beforeAll(async () => {
  chmodSync(shared, 0o777);
  for (const name of ['ca', 'other']) certificate(name, '-x509');
  certificate('localhost');
  const signing = [
    '-in',
    'localhost.crt',
    '-CA',
    'ca.crt',
    '-CAkey',
    'ca.key',
    '-set_serial',
    '1',
    '-out',
    'server.crt',
  ];
  execFileSync('openssl', ['x509', '-req', '-sha256', ...signing], { cwd: shared, stdio: 'pipe' });
  cluster = await startEmbeddedPostgres(dir);
  port = new URL(cluster.url).port;
  const { uid, gid } = statSync(join(dir, 'data'));
  chmodSync(join(shared, 'localhost.key'), 0o600);
  chownSync(join(shared, 'localhost.key'), uid, gid);
  const rules = ['hostssl all plain all reject', 'host all all all scram-sha-256'];
  writeFileSync(join(dir, 'data/pg_hba.conf'), rules.join('\n'));
  await migrateDatabase(cluster.url, MIGRATIONS);
  const owner = postgres(cluster.url, { max: 1 });
  for (const statement of [
    `create role "app@corp" login password '${PASSWORD}' in role farhand_tenant, farhand_identity`,
    `create role plain login password 'plain' in role farhand_tenant, farhand_identity`,
    `alter system set ssl_cert_file = '${shared}/server.crt'`,
    `alter system set ssl_key_file = '${shared}/localhost.key'`,
    'alter system set ssl = on',
    'select pg_reload_conf()',
  ])
    await owner.unsafe(statement);
  while ((await owner`show ssl`)[0].ssl !== 'on');
  await owner.end();
});

afterAll(async () => {
  await cluster?.stop();
  for (const folder of [dir, shared]) rmSync(folder, { recursive: true, force: true });
});

/** What each of the two drivers makes of a URL: its connection's facts, or its failure. */
function throughBoth(url) {
  async function main() {
    const db = await openDatabase(url);
    // A restricted role cannot see the row of its own login.
    const [, [row]] = await db.identity.$client.begin((tx) => [tx`set local role none`, tx.unsafe(WHO)]);
    await db.close();
    return { ...row };
  }
  async function jobs() {
    const pool = await openJobPool(url, () => {});
    const { rows } = await pool.query(WHO);
    expect((await pool.query('show search_path')).rows).toEqual([{ search_path: 'bullmq' }]);
    await pool.end();
    return rows[0];
  }
  return Promise.all([main(), jobs()].map((opened) => opened.catch((error) => error.message)));
}

const [secure, clear] = [true, false].map((ssl) => ({ ssl, timeout: '0' }));
const untrusted = expect.stringMatching(/^Cannot use the database.*(unable to|self.signed)/);

it.each([
  ['127.0.0.1', '', secure],
  ['127.0.0.1', 'sslmode=disable', clear],
  ['127.0.0.1', 'sslmode=allow', clear],
  ['127.0.0.1', 'user=plain&password=plain', clear],
  ['127.0.0.1', 'sslmode=require&channel_binding=require', secure],
  ['127.0.0.1', 'sslmode=require&sslrootcert=DIR/ca.crt', secure],
  ['127.0.0.1', 'sslmode=require&sslrootcert=DIR/other.crt', untrusted],
  ['127.0.0.1', 'sslmode=verify-ca&sslrootcert=DIR/ca.crt', secure],
  ['127.0.0.1', 'sslmode=verify-full&sslrootcert=DIR/ca.crt', expect.stringMatching(/does not match/)],
  ['localhost', 'sslmode=verify-full&sslrootcert=DIR/ca.crt', secure],
  ['localhost', 'sslmode=verify-full', untrusted],
  ['127.0.0.1', 'options=-c%20statement_timeout%3D7s%20-c%20search_path%3Dpublic', { ssl: true, timeout: '7s' }],
  ['127.0.0.1', 'statement_timeout=8s&role=none', { ssl: true, timeout: '8s' }],
])('both drivers read %s?%s alike', async (host, query, expected) => {
  const url = `postgres://${LOGIN}@${host}:${port}/postgres?${query.replace('DIR', shared)}`;
  expect(await throughBoth(url)).toEqual([expected, expected]);
});

it('both drivers reach a Unix socket', async () => {
  const relay = createServer((socket) => socket.pipe(connect(Number(port), '127.0.0.1')).pipe(socket));
  await once(relay.listen(join(shared, '.s.PGSQL.7')), 'listening');
  onTestFinished(() => relay.close());
  for (const place of [`${encodeURIComponent(shared)}:7/postgres?`, `/postgres?host=${shared}&port=7&`])
    expect(await throughBoth(`postgres://${LOGIN}@${place}sslmode=require`)).toEqual([clear, clear]);
});

it.for([
  ['drops the role', 'role', /asked for the database role farhand_tenant and got plain.*not at a pooler/],
  ['refuses the role', '', /unsupported startup parameter: role.*not at a pooler/],
])('does not serve through a pooler that %s', async ([, ignored, reason], { skip }) => {
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  skip(spawnSync('pgbouncer', ['--version'], { env }).status !== 0, 'pgbouncer is not installed; .ci/run installs it');
  const listening = await freePort();
  const settings = `[databases]
postgres = host=127.0.0.1 port=${port} user=plain password=plain
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${listening}
unix_socket_dir =
auth_type = any
server_tls_sslmode = disable
ignore_startup_parameters = ${ignored}
`;
  writeFileSync(join(shared, 'pgbouncer.ini'), settings);
  const notRoot = process.getuid() === 0 ? ['--user=nobody'] : [];
  const pooler = spawn('pgbouncer', [...notRoot, join(shared, 'pgbouncer.ini')], { env });
  onTestFinished(() => pooler.kill('SIGKILL'));
  let log = '';
  pooler.stderr.on('data', (text) => (log += text));
  await expect.poll(() => log).toContain('process up');
  await expect(openDatabase(`postgres://plain@127.0.0.1:${listening}/postgres`)).rejects.toThrow(reason);
});
