import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { installLine } from '@farhand/protocol';
import { afterAll, afterEach, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import { replaceFile } from '../../apps/runner/src/os/files.ts';
import { daemonPid } from '../../apps/runner/src/state/daemon-lock.ts';
import { openWindow } from '../laptop/support/pty.ts';
import { standIn } from '../laptop/support/stand-in.ts';
import { CliProcess, expectFailure } from '../support/cli.ts';
import { Machine } from '../support/machine.ts';
import { story } from '../support/story.ts';
import { isRunning, until } from '../support/wait.ts';
import { CHECKOUT, describeIf, findProgram, run } from './support/programs.ts';
import { answerWith, buildOf, relabel, serveFromImage } from './support/served.ts';

const NOBODY = 65534;
const { id: BUILD_ID } = buildOf(CHECKOUT);

let site: Awaited<ReturnType<typeof serveFromImage>>;
let [tarball, unpacked] = [Buffer.alloc(0), ''];

const download = async (url: string) => Buffer.from(await (await fetch(`${url}/install/farhand.tgz`)).arrayBuffer());

beforeAll(async () => {
  site = await serveFromImage();
  // As a rebuild would, before anyone has asked for the package.
  appendFileSync(join(site.image, 'apps/cli/dist/main.js'), 'throw new Error("rebuilt");');
  writeFileSync(join(site.image, 'apps/cli/dist/.env'), 'SECRET=1');
  tarball = await download(site.url);
  writeFileSync(join(site.stack.dir, 'farhand.tgz'), tarball);
  await run(['tar', '-xzf', 'farhand.tgz'], { cwd: site.stack.dir, env: site.stack.serverEnv });
  unpacked = join(site.stack.dir, 'package');
});
afterEach(() => {
  site.answer = undefined;
});
afterAll(async () => {
  for (const pid of site.stack.machines.flatMap(({ home }) => daemonPid(home) ?? [])) process.kill(pid, 'SIGKILL');
  await site.close();
});

/** It has no registry, and npm's prefix is a scratch folder that is not on its PATH. */
function newMachine(name: string): Machine {
  const dir = join(site.stack.dir, name);
  const env = {
    npm_config_prefix: join(dir, 'prefix'),
    npm_config_registry: 'http://127.0.0.1:2',
    TMPDIR: join(dir, 'tmp'),
  };
  mkdirSync(env.TMPDIR, { recursive: true });
  const machine = new Machine(dir, site.stack.api, env);
  site.stack.machines.push(machine);
  return machine;
}

/** With the served build in npm's prefix, as an earlier one. */
async function machineWithOldCopy(name: string) {
  const machine = newMachine(name);
  const root = join(machine.dir, 'prefix/lib/node_modules/farhand');
  cpSync(unpacked, root, { recursive: true });
  relabel(root);
  machine.bin = join(root, 'bin/farhand.js');
  await machine.pair(site.url, name);
  return { machine, root, upgrade: (options = {}) => machine.cli(['upgrade'], { bin: machine.bin, ...options }) };
}

const listed = async ({ api, runnerId }: Machine) =>
  (await api.list('GET /v1/runners')).find(({ id }) => id === runnerId);

/** A `systemctl` that restarts the unit as systemd would. */
function playSystemd({ dir }: Machine) {
  const command = `$(sed -n 's/^ExecStart=//p' "$HOME"/.config/systemd/user/*.service)`;
  const restart = `eval "exec env -u FARHAND_SESSION_ID setsid ${command} </dev/null >/dev/null 2>&1" &`;
  return standIn(join(dir, 'bin'), 'systemctl', `if [ "$2" = restart ]; then ${restart} fi`);
}

/** Pastes the line into `shell`, where nothing is a terminal. */
async function paste(machine: Machine, { shell = 'sh', more = '' } = {}) {
  const child = spawn(shell, ['-c', installLine(site.url) + more], { env: machine.env, cwd: machine.dir });
  child.stdin.on('error', () => {}).end(machine.api.token);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  return { code: await new Promise((resolve) => child.on('close', resolve)), output };
}

describe('the served package', () => {
  it("is the build that the server started with, the same from a checkout and an image, and has nothing of the server's", async () => {
    expect(tarball.equals(await download(inject('sharedServer').url))).toBe(true);
    const text = gunzipSync(tarball).toString('latin1');
    const { stack } = site;
    for (const word of [CHECKOUT, stack.dir, stack.database.url, 'SECRET=1', '"rebuilt"'])
      expect(text.includes(word), word).toBe(false);
    expect(readdirSync(unpacked).sort()).toEqual(['LICENSE', 'apps', 'bin', 'node_modules', 'package.json']);
    for (const system of ['darwin-arm64', 'darwin-x64', 'linux-arm64', 'linux-x64'])
      expect(readdirSync(join(unpacked, 'node_modules/node-pty/prebuilds', system))).toContain('pty.node');
    expect(text).not.toMatch(/"(pre|post)?install":/);
  });

  it('is offered by a copy that came from it, to one address 30 times a minute, and not if its files were changed', async () => {
    const other = await serveFromImage();
    onTestFinished(() => other.close());
    other.stack.serverBin = join(unpacked, 'bin/farhand.js');
    await other.stack.restartServer();
    expect((await download(other.url)).equals(tarball)).toBe(true);
    const ask = () => fetch(`${other.url}/install/farhand.tgz`, { method: 'HEAD' }).then(({ status }) => status);
    const statuses = await Promise.all(Array.from({ length: 30 }, ask));
    expect(statuses.sort()).toEqual([...Array(29).fill(200), 429]);

    appendFileSync(join(other.image, 'LICENSE'), 'changed');
    other.stack.serverBin = join(other.image, 'bin/farhand.js');
    await other.stack.restartServer();
    expect(String(await download(other.url))).toContain('not those of its build');
  });
});

/** These play systemd, or read a daemon's variables from /proc. */
const onLinux = describe.runIf(process.platform === 'linux');

onLinux('the line to paste', () => {
  describeIf(findProgram('zsh') && findProgram('fish'), 'in each shell', 'Install zsh and fish.', () => {
    it.each([
      ['sh', 'v18.20.4'],
      ['bash', 'v20.9.0'],
      ['zsh', 'v20.18.3'],
      ['fish', 'v8.17.0'],
    ])('says in %s that Node %s is too old', async (shell, version) => {
      const machine = newMachine(shell);
      rmSync(join(machine.dir, 'bin/node'));
      standIn(join(machine.dir, 'bin'), 'node', `echo ${version}`);
      expect(await paste(machine, { shell: findProgram(shell) })).toEqual({
        code: 1,
        output: expect.stringContaining(`farhand: Your Node is ${version}, which is too old. Install Node 20.19`),
      });
    });

    it.each(['sh', 'bash', 'zsh', 'fish'])('fails in %s if the script cannot be fetched', async (shell) => {
      const { env } = newMachine(`unfetched-${shell}`);
      const ran = spawnSync(findProgram(shell), ['-c', installLine(`${site.stack.url}/v1/none`)], { env });
      expect([ran.status, String(ran.stderr)]).toEqual([1, expect.stringMatching(/^curl: \(22\)/)]);
    });
  });

  it('says that Node is missing', async () => {
    const machine = newMachine('no-node');
    machine.env.PATH = join(machine.dir, 'bin');
    rmSync(join(machine.dir, 'bin/node'));
    for (const name of ['sh', 'curl', 'uname']) symlinkSync(findProgram(name), join(machine.env.PATH, name));
    expect(await paste(machine)).toEqual({
      code: 1,
      output: expect.stringMatching(/^farhand: There is no Node.*nodejs.org/),
    });
  });

  it('installs where npm would if that is on the PATH, after a cut download, and only names the next steps in a script', async () => {
    const machine = newMachine('script');
    machine.env.PATH += `:${machine.dir}/prefix/bin`;
    site.answer = answerWith(tarball.subarray(0, -4));
    const cut = await paste(machine).finally(() => (site.answer = undefined));
    expect(cut).toEqual({ code: 1, output: expect.stringContaining('The download failed') });
    expect(existsSync(join(machine.dir, 'prefix'))).toBe(false);

    const { code, output } = await paste(machine, { more: ' sh --token - --name scripted' });
    expect(output).toMatch(/Installed Farhand.*now paired as scripted.\nNext: `farhand repo add PATH`.*install`.\n$/s);
    expect(code).toBe(0);
    expect(await run(['farhand', 'repo', 'ls'], machine)).toContain('No repos yet');
    expect(readdirSync(machine.env.TMPDIR).filter((name) => name.startsWith('tmp.'))).toEqual([]);
    await run(['npm', 'uninstall', '--global', 'farhand'], machine);
    expect(readdirSync(join(machine.dir, 'prefix/bin'))).toEqual([]);
  });

  story('takes a laptop from nothing to a session, and later to a new build', (step) => {
    let machine: Machine;
    let [root, calls, session] = ['', undefined, undefined];

    step('installs in the home, pairs, adds the project and starts the service', async () => {
      machine = newMachine('laptop');
      root = join(machine.env.HOME, '.local/lib/node_modules/farhand');
      calls = playSystemd(machine);
      const project = join(machine.env.HOME, 'shop');
      for (const folder of ['.git', 'src']) mkdirSync(join(project, folder), { recursive: true });
      const window = openWindow('bash --norc -i', { env: machine.env, cwd: join(project, 'src') });
      window.resize(250, 40);
      window.type(`${installLine(site.url)}\r`);
      await window.shows(/Waiting/);
      // It must not count as a yes.
      window.type('\r');
      const userCode = window.text().match(/the code (\S+)\./)[1];
      await machine.api.call('POST /v1/device-logins/confirm', { body: { userCode, approve: true } });
      await window.shows(/Add \S+\/shop as a repo.*\[Y\/n\]\s*$/);
      window.type('\r');
      await window.shows(/Added shop.\nRun Farhand in the background.*\[Y\/n\]/);
      window.type('y\r');
      await window.shows(/running, and online.*\.local\/bin is not on your PATH.*\n {2}echo .*\n/s);
      window.type(`${window.text().match(/^ {2}(echo .*)/m)[1]}; farhand repo ls\r`);
      await window.shows(/^shop +shell/m);
      machine.runnerId = (await machine.api.list('GET /v1/runners')).find(({ name }) => name === hostname()).id;
      expect(await listed(machine)).toMatchObject({ connectivity: 'online', upgrade: null });
      session = await machine.api.startSession((await machine.listedRepo('shop')).id);
    });

    step('restarts the service as it upgrades, from inside a session', async () => {
      relabel(root);
      process.kill(daemonPid(machine.home));
      await until('the daemon to stop', () => !daemonPid(machine.home));
      spawnSync('systemctl', ['--user', 'restart'], machine);
      await expect.poll(() => listed(machine)).toMatchObject({ connectivity: 'online', upgrade: 'farhand upgrade' });
      await machine.api.tool('send_to_cli', { session: session.id, text: '~/.local/bin/farhand upgrade' });
      await expect
        .poll(async () => (await machine.api.tool('read_terminal', { session: session.id })).text?.replaceAll('\n', ''))
        .toMatch(/runner ?has ?restarted/);
      expect(calls().at(-1)).toMatch(/^--user restart farhand/);
      expect(await listed(machine)).toMatchObject({ connectivity: 'online', upgrade: null });
    });
  });

  it('moves a service off a copy that it cannot replace, and keeps the pairing', async () => {
    const machine = newMachine('from-checkout');
    playSystemd(machine);
    const checkout = join(machine.dir, 'checkout');
    cpSync(unpacked, checkout, { recursive: true });
    mkdirSync(join(checkout, 'apps/cli/src'));
    relabel(checkout);
    const bin = join(machine.dir, 'bin/farhand');
    symlinkSync(join(checkout, 'bin/farhand.js'), bin);
    await machine.pair(site.url, 'from-checkout');
    await machine.cli(['runner', 'install'], { bin });
    expectFailure(await machine.cli(['upgrade'], { bin }), /runs from the checkout.*git pull.*runner install.*curl/);

    const { code, output } = await paste(machine);
    expect(output).toMatch(/still paired with org1.*another copy first/s);
    expect(code).toBe(0);
    await expect.poll(() => listed(machine)).toMatchObject({ connectivity: 'online', upgrade: null });
    expect(realpathSync(bin)).toBe(join(checkout, 'bin/farhand.js'));
  });

  it.each(['~', '/'])('is followed by no offer of %s as a repo', async (folder) => {
    const machine = newMachine(`offer-${folder === '~' ? 'home' : 'root'}`);
    standIn(join(machine.dir, 'bin'), 'systemctl', 'echo "No bus" >&2; exit 1');
    const env = { ...machine.env, URL: site.url, TOKEN: machine.api.token };
    const window = openWindow(`cd ${folder}; farhand login "$URL" --token "$TOKEN" --name offered`, {
      env,
      cwd: machine.dir,
    });
    await window.shows(/paired as offered.\nRun Farhand in the background/);
    window.type('\r');
    await window.shows(
      /No bus.*farhand repo add PATH.*To go online, run `farhand runner` in a terminal\.\n\[exit 0\]/s,
    );
  });

  it('offers the steps that are left on a paired machine, until Ctrl-C or Ctrl-D', async () => {
    const { machine } = await machineWithOldCopy('unfinished');
    const cwd = join(machine.env.HOME, 'shop');
    mkdirSync(cwd, { recursive: true });
    const env = { ...machine.env, URL: site.url, TOKEN: machine.api.token };
    for (const [command, key, end] of [
      [installLine(site.url), '\x03', /still paired.*\[Y\/n\] *\n.*\[exit 130\]/s],
      ['farhand login "$URL" --token "$TOKEN"', '\x04', /\[Y\/n\] *\n\[exit 130\]/],
    ]) {
      const window = openWindow(command, { env, cwd });
      window.resize(250, 40);
      await window.shows(/shop as a repo.*\[Y\/n\]/);
      window.type(key);
      await window.shows(end);
      expect(window.text()).not.toContain('in the background');
    }
  });
});

onLinux('farhand upgrade', () => {
  story('leaves the old build working whatever fails, and then replaces it under a session', (step) => {
    let machine: Machine;
    let [root, session, daemon] = ['', undefined, 0];
    const upgrade = (...args: string[]) => machine.cli(['upgrade', ...args], { bin: machine.bin });

    /** The served package, with a line at the start of its command. */
    async function packageWith(code: string): Promise<Buffer> {
      const cwd = join(machine.dir, 'changed');
      cpSync(unpacked, join(cwd, 'package'), { recursive: true });
      const file = join(cwd, 'package/bin/farhand.js');
      writeFileSync(file, readFileSync(file, 'utf8').replace('\n', `\n${code}\n`));
      await run(['tar', '-czf', 'changed.tgz', 'package'], { cwd, env: { ...machine.env, GZIP: '-1' } });
      return readFileSync(join(cwd, 'changed.tgz'));
    }
    async function expectOldBuild(): Promise<void> {
      site.answer = undefined;
      expect(buildOf(root).id).toBe('0'.repeat(16));
      expect(readdirSync(join(root, '..'))).toEqual(['farhand']);
      await expect.poll(() => listed(machine)).toMatchObject({ connectivity: 'online', upgrade: 'farhand upgrade' });
    }

    step("is installed by npm with no registry, and never from npm's cache", async () => {
      machine = newMachine('npm');
      root = join(machine.dir, 'prefix/lib/node_modules/farhand');
      machine.bin = join(machine.dir, 'prefix/bin/farhand');
      await run(['npm', 'install', '--global', `${site.stack.url}/install/farhand.tgz`], machine);
      // With nothing kept, the same address cannot give an earlier build.
      expect(await run(['npm', 'cache', 'ls'], machine)).not.toContain('request-cache');
      relabel(root);
      await machine.pair(site.url, 'npm');
      machine.registerRepo({ name: 'npm' });
      machine.env.ONLY_THE_DAEMONS = 'kept';
      await machine.startRunner();
      delete machine.env.ONLY_THE_DAEMONS;
      daemon = daemonPid(machine.home);
      session = await machine.api.startSession((await machine.listedRepo('npm')).id);
      await expectOldBuild();
      const { items } = JSON.parse((await machine.cli(['doctor', '--json'], { bin: machine.bin })).stdout);
      expect(items).toContainEqual(expect.objectContaining({ check: 'version', fix: 'Run `farhand upgrade`.' }));
    });

    step('refuses a download that is cut, damaged or something else', async () => {
      const damaged = Buffer.from(tarball);
      damaged[damaged.length - 6] ^= 1;
      for (const [answer, cause] of [
        [answerWith(tarball.subarray(0, 1e6), { length: tarball.length }), /other side closed|content-length/i],
        [answerWith(tarball.subarray(0, -4)), /unexpected end/],
        [answerWith(damaged), /incorrect data check/],
        [answerWith('<html>Sign in to the Wi-Fi</html>'), /incorrect header/],
        [answerWith('', { status: 302 }), /HTTP 302/],
      ]) {
        site.answer = answer;
        expectFailure(await upgrade('--json'), cause);
        await expectOldBuild();
      }
    });

    step('runs one at a time, stops on Ctrl-C, and is not held up by one that was killed', async () => {
      for (const end of [(first) => first.stop('SIGKILL'), (first) => first.ctrlC()]) {
        const asked = new Promise((resolve) => (site.answer = resolve));
        const first = new CliProcess(['upgrade', '--json'], machine);
        await asked;
        expectFailure(await upgrade('--json'), /Another upgrade.*is under way/);
        const ended = await end(first);
        if (ended.code !== null) expectFailure(ended, /Interrupted. Nothing has changed/);
      }
      await expectOldBuild();
    });

    step('does not touch the daemon for a build that does not run', async () => {
      site.answer = answerWith(await packageWith('throw new Error("no such module");'));
      expectFailure(await upgrade('--json'), /does not run here, so nothing has changed. Error: no such module/);
      await expectOldBuild();
      expect(daemonPid(machine.home)).toBe(daemon);
    });

    step('goes back from a build whose daemon does not start', async () => {
      site.answer = answerWith(await packageWith('if (process.argv[2] === "runner") process.exit(1);'));
      expectFailure(await upgrade('--json'), /did not come online.*The old build is back, and its runner is running/);
      await expectOldBuild();
    });

    step('goes back on a Ctrl-C that comes while the new daemon starts', async () => {
      const started = join(machine.dir, 'started');
      const hang = `if (process.argv[2] === "runner") { (await import("node:fs")).writeFileSync(${JSON.stringify(started)}, String(process.pid)); await new Promise((go) => setTimeout(go, 60000)); process.exit(); }`;
      site.answer = answerWith(await packageWith(hang));
      const upgrading = new CliProcess(['upgrade', '--json'], machine);
      const pid = Number(await until('the new daemon', () => existsSync(started) && readFileSync(started, 'utf8')));
      expectFailure(await upgrading.ctrlC(), /Interrupted. The old build is back, and its runner is running/);
      await expectOldBuild();
      expect(isRunning(pid)).toBe(false);
    });

    step('does not end a clone', async () => {
      const id = randomUUID();
      const file = join(machine.home, `runner/clones/${id}.json`);
      const clone = {
        id,
        url: 'git@host:a/shop',
        path: '/code/shop',
        state: 'cloning',
        error: null,
        startedAt: new Date(),
      };
      replaceFile(file, JSON.stringify(clone));
      expectFailure(await upgrade('--json').finally(() => rmSync(file)), /cloning git@host:a\/shop into \/code\/shop/);
      await expectOldBuild();
    });

    step("keeps the session, and the daemon's own variables", async () => {
      expect(JSON.parse((await upgrade('--json')).stdout)).toMatchObject({
        build: BUILD_ID,
        installed: true,
        runner: 'restarted',
      });
      expect(await listed(machine)).toMatchObject({ connectivity: 'online', upgrade: null });
      const { api } = machine;
      const later = await api.startSession(session.repoId);
      for (const { id } of [session, later]) {
        await api.tool('send_to_cli', { session: id, text: 'echo "$ONLY_THE_DAEMONS $$"' });
      }
      for (const { id, pid } of [session, later])
        await expect.poll(async () => (await api.tool('read_terminal', { session: id })).text).toContain(`kept ${pid}`);
      daemon = daemonPid(machine.home);
      expect((await upgrade()).stdout).toContain("is the server's build");
      expect(daemonPid(machine.home)).toBe(daemon);
    });

    step('goes to an older build only when told to', async () => {
      relabel(root, { time: Date.now() + 1e9 });
      expectFailure(await upgrade('--json'), /older than this machine's.*--downgrade/);
      expect(await upgrade('--downgrade')).toMatchObject({ code: 0 });
      expect(buildOf(root).id).toBe(BUILD_ID);
    });
  });

  it('works for a runner that the link refuses, and leaves one in a terminal to its owner', async () => {
    const { machine, root, upgrade } = await machineWithOldCopy('refused');
    const dist = join(root, 'apps/cli/dist');
    for (const name of readdirSync(dist).filter((name) => name.endsWith('.js'))) {
      const text = readFileSync(join(dist, name), 'utf8');
      const older = text.replace(/linkVersion: (LINK_VERSION|\d+),(\s+version,)/, 'linkVersion: 2,$2');
      if (older !== text) writeFileSync(join(dist, name), older);
    }
    const window = openWindow(`node "${machine.bin}" runner; node "${machine.bin}" runner`, {
      env: machine.env,
      cwd: machine.dir,
    });
    await window.shows(/too old for it; run `farhand upgrade`/);
    expect(await listed(machine)).toMatchObject({
      connectivity: 'outdated',
      remedy: expect.stringContaining('`farhand upgrade`'),
    });
    const daemon = daemonPid(machine.home);
    expect((await upgrade()).stdout).toMatch(/^Installed.*press Ctrl-C there/);
    expect(daemonPid(machine.home)).toBe(daemon);
    process.kill(daemon);
    await expect.poll(() => listed(machine)).toMatchObject({ connectivity: 'online', upgrade: null });
  });

  it('has nothing to refuse after a downgrade, while the newer runner is still in its terminal', async () => {
    const { machine, root, upgrade } = await machineWithOldCopy('downgraded');
    relabel(root, { time: Date.now() + 1e9 });
    await openWindow(`node "${machine.bin}" runner`, { env: machine.env, cwd: machine.dir }).shows(/Online/);
    expect(await machine.cli(['upgrade', '--downgrade'], { bin: machine.bin })).toMatchObject({ code: 0 });
    expect((await upgrade()).stdout).toMatch(/is the server's build.*press Ctrl-C there/);
  });

  it('changes nothing that it may not write to, and gives the line', async () => {
    const { machine, root, upgrade } = await machineWithOldCopy('sudo');
    const uid = process.getuid() === 0 ? NOBODY : undefined;
    chmodSync(site.stack.dir, 0o755);
    if (uid) await run(['chown', '-R', `${uid}:${uid}`, machine.home], machine);
    chmodSync(join(root, '..'), 0o555);
    onTestFinished(() => chmodSync(join(root, '..'), 0o755));
    expectFailure(await upgrade({ uid }), /may not write to.*nothing has changed.*sh -c "\$\(curl/);
  });
});
