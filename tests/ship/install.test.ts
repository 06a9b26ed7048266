import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import { CliProcess, type Env, scratchFolder } from '../support/cli.ts';
import { Machine } from '../support/machine.ts';
import { startSlack } from '../support/slack.ts';
import { startTelegram } from '../support/telegram.ts';
import { UpHome } from '../support/up.ts';
import { askShell } from './support/main-job.ts';
import { CHECKOUT, describeIf, INSTALL_TOOLS, run, TOOLS } from './support/programs.ts';

const NOBODY = 65534;
/** It installs every build tool, and builds. */
const GIT_INSTALL_DEADLINE_MS = 600_000;
/** The bundler heads each module in a chunk with its path. */
const SERVER_MODULE =
  /^\/\/#region \S*(\.\.\/api|packages\/db|node_modules\/(hono|drizzle-orm|better-auth|bullmq|ioredis|pg|postgres|ai))\//m;

const dir = scratchFolder();
const local = join(dir, 'local');
// npm alone gets the real environment, which says where its registry and its cache are.
const npmEnv = { ...process.env, NODE_ENV: undefined, npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
const npm = (cwd: string, ...args: string[]) => run(['npm', ...args], { cwd, env: npmEnv });
const readJson = (path: string) => JSON.parse(readFileSync(join(CHECKOUT, path), 'utf8'));

beforeAll(() => {
  chmodSync(dir, 0o755);
  cpSync(join(CHECKOUT, 'tests/ship/support/from-path.js'), join(dir, 'from-path.mjs'));
});
afterAll(() => rmSync(dir, { recursive: true, force: true }));

/** `farhand up`, as found in the first of `folders`. */
async function upFrom(folders: string[], { env, uid }: { env?: Env; uid?: number } = {}) {
  const scratch = new UpHome({ bin: join(dir, 'from-path.mjs'), env, uid });
  onTestFinished(() => scratch.close());
  scratch.env.PATH = [...folders, scratch.env.PATH].join(delimiter);
  if (uid) await run(['chown', '-R', `${uid}:${uid}`, scratch.dir], { env: scratch.env });
  const { api, link } = await scratch.up();
  const script = (await (await fetch(link)).text()).match(/<script[^>]+src="\.?(.+?)"/)[1];
  expect((await api.fetch(script)).headers.get('content-type')).toContain('javascript');
  return { api, home: scratch.home };
}

it("lets `npm pack` run the build, and runs no dependency's install script", async () => {
  expect(readFileSync(join(CHECKOUT, '.npmrc'), 'utf8')).not.toContain('ignore-scripts');
  const scripted = Object.entries(readJson('package-lock.json').packages)
    .filter(([path, { hasInstallScript }]) => path && hasInstallScript)
    .map(([path]) => [path.split('node_modules/').at(-1), false]);
  expect(readJson('package.json').allowScripts).toEqual(Object.fromEntries(scripted));
});

it('builds itself when installed globally from a git URL, and runs', { timeout: GIT_INSTALL_DEADLINE_MS }, async () => {
  // The working tree as it is now, committed or not.
  const [origin, prefix] = [join(dir, 'origin.git'), join(dir, 'global')];
  const git = (...args: string[]) =>
    run(['git', `--git-dir=${origin}`, ...args], { cwd: CHECKOUT, env: { PATH: process.env.PATH } });
  await git('init', '--bare');
  await git('--work-tree=.', 'add', '--all');
  await git('--work-tree=.', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--message=All');
  await npm(dir, 'install', '--global', `--prefix=${prefix}`, `git+file://${origin}`);

  const { api } = await upFrom([join(prefix, 'bin')]);
  expect((await askShell(api, 'expr 6 + 36')).output).toBe('42');
});

describe('installed from a tarball', () => {
  const commands = join(local, 'node_modules/.bin');

  beforeAll(async () => {
    // Other tests are running from this build, so it must not be made again.
    const [{ filename }] = JSON.parse(
      await npm(CHECKOUT, 'pack', '--ignore-scripts', '--json', `--pack-destination=${dir}`),
    );
    mkdirSync(local);
    writeFileSync(join(local, 'package.json'), '{}');
    await npm(local, 'install', '--ignore-scripts', join(dir, filename));
  });

  it('runs as an ordinary user on the bundled Postgres, and serves a runner that has none of the server', async () => {
    const uid = process.getuid() === 0 ? NOBODY : undefined;
    const [slack, telegram] = await Promise.all([startSlack(), startTelegram()]);
    for (const app of [slack, telegram]) onTestFinished(() => app.close());
    const env = { FARHAND_POSTGRES: 'bundled', ...slack.env, ...telegram.env };
    const { api, home } = await upFrom([commands], { uid, env });
    expect((await askShell(api, 'id -u')).output).toBe(String(uid ?? process.getuid()));
    const binary = readFileSync(join(home, 'server/postgres/data/postmaster.opts'), 'utf8');
    expect(binary).toContain(join(home, 'server/postgres/postgres-'));

    const served = async (url) => Buffer.from(await (await fetch(`${url}/install/farhand.tgz`)).arrayBuffer());
    expect((await served(api.url)).equals(await served(inject('sharedServer').url))).toBe(true);

    // Each chat app's SDK is loaded only now, from the bundle.
    for (const { tokens } of [slack, telegram]) await api.call('POST /v1/bots', { body: tokens });
    await expect.poll(() => api.list('GET /v1/bots')).toMatchObject([{ connected: true }, { connected: true }]);

    const bare = join(local, 'node_modules/farhand-without-server');
    cpSync(join(local, 'node_modules/farhand'), bare, { recursive: true });
    for (const file of readdirSync(join(bare, 'apps/cli/dist'), { recursive: true })) {
      const path = join(bare, 'apps/cli/dist', file);
      if (/\.c?js$/.test(path) && SERVER_MODULE.test(readFileSync(path, 'utf8'))) rmSync(path);
    }
    const machine = new Machine(join(dir, 'machine'), api);
    onTestFinished(() => machine.close());
    machine.bin = join(bare, 'bin/farhand.js');
    const cli = (...args: string[]) => machine.cli(args, { bin: machine.bin, input: api.token });
    const server = new CliProcess(['server'], { bin: machine.bin, env: { ...machine.env, FARHAND_PORT: 'none' } });
    expect((await server.exited).stderr).toContain('Cannot find module');

    const login = await cli('login', api.url, '--token', '-', '--json');
    expect(login.stderr).toBe('');
    machine.runnerId = JSON.parse(login.stdout).runnerId;
    expect(await cli('repo', 'add', machine.dir, '--name', 'bare', '--engine', 'shell')).toMatchObject({ code: 0 });
    await machine.startRunner();
    await machine.listedRepo('bare');
    expect(await cli('send', 'bare', 'expr 6 + 36')).toMatchObject({ code: 0 });
    await expect.poll(async () => (await cli('read', 'bare')).stdout).toMatch(/^42$/m);
  });

  describeIf(existsSync(join(TOOLS, 'node')), 'on Node 24', `Run: ${INSTALL_TOOLS}`, () => {
    it('runs, session hosts included', async () => {
      const { api } = await upFrom([commands, TOOLS]);
      expect((await askShell(api, '"$(ps -o args= -p $PPID | sed "s/ --.*//")" --version')).output).toMatch(/^v24\./);
    });
  });
});
