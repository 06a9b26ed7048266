import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { LINK_CLOSE } from '@farhand/protocol';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { savePairing } from '../../apps/runner/src/state/pairing.ts';
import { LinkServer } from '../../apps/runner/test/link-server.ts';
import { Api } from '../support/api.ts';
import { CliProcess, expectFailure } from '../support/cli.ts';
import { story } from '../support/story.ts';
import { UpHome } from '../support/up.ts';
import { isRunning, until } from '../support/wait.ts';
import { describeWith, standIn } from './support/stand-in.ts';

const ANALYZE = '/usr/bin/systemd-analyze';

/** A scratch home whose `systemctl` only records. The test plays the manager, and runs what the unit says. */
function managedHome() {
  const scratch = new UpHome();
  scratch.env.PATH += ':/opt/100% "odd" $dir';
  scratch.env.ANTHROPIC_API_KEY = 'private';
  const calls = standIn(join(scratch.dir, 'bin'), 'systemctl', '[ -z "$NO_BUS" ] || { echo "No bus" >&2; exit 1; }');
  const folder = join(scratch.env.HOME, '.config/systemd/user');
  const units = () => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
  const started: CliProcess[] = [];
  async function startUnit() {
    await until('a restart', () => calls().at(-1)?.includes('restart'));
    const unit = readFileSync(units()[0], 'utf8').replaceAll('%%', '%');
    const words = (key) =>
      [...unit.matchAll(new RegExp(`^${key}=(.*)`, 'gm'))].flatMap(([, line]) =>
        JSON.parse(`[${line.replaceAll('" "', '","')}]`),
      );
    const [shell, launcher, bin, ...args] = words('ExecStart');
    const env = Object.fromEntries(words('Environment').map((pair) => pair.split(/=(.*)/)));
    const node = [shell, launcher];
    started.push(new CliProcess(args, { node, bin, env: { HOME: scratch.env.HOME, ...env }, cwd: scratch.env.HOME }));
    return { unit, env, service: started.at(-1) };
  }
  afterAll(async () => {
    await Promise.all(started.map((service) => service.stop()));
    await scratch.close();
  });
  return { scratch, calls, units, startUnit };
}

describeWith(ANALYZE, 'the runner as a service', () => {
  const { scratch, calls, units, startUnit } = managedHome();
  const status = async () => (await scratch.cli(['runner', 'status'])).stdout;

  it('installs a valid unit, says when it is too old, and stays down once revoked', async () => {
    const server = await LinkServer.start();
    onTestFinished(() => server.close());
    savePairing(scratch.home, { url: server.url, runnerId: randomUUID(), secret: 's', token: 't', name: 'laptop' });
    expectFailure(await scratch.cli(['runner', 'install'], { NO_BUS: '1' }), /No bus.*tmux/);
    expect(units()).toEqual([]);

    const [installed, { unit, env, service }] = await Promise.all([scratch.cli(['runner', 'install']), startUnit()]);
    expect(installed).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Installed/) });
    expect(calls().slice(-3).join()).toMatch(
      /^--user daemon-reload,--user enable (farhand-\w+\.service),--user restart \1$/,
    );
    expect(env.PATH).toBe(scratch.env.PATH);
    expect(unit).toMatch(/^KillMode=process$/m);
    expect(unit).not.toContain('private');
    expect(statSync(units()[0]).mode & 0o777).toBe(0o600);
    const XDG_RUNTIME_DIR = join(scratch.dir, 'run');
    mkdirSync(XDG_RUNTIME_DIR);
    const verdict = spawnSync(ANALYZE, ['--user', 'verify', units()[0]], {
      env: { ...scratch.env, XDG_RUNTIME_DIR },
      encoding: 'utf8',
    });
    expect(verdict.stderr).not.toContain('farhand');
    expect(verdict.status).toBe(0);
    await expect.poll(status).toMatch(/running, and online.*installed as a service, in/s);

    server.closeWith = LINK_CLOSE.outdated;
    server.socket.terminate();
    await service.waitFor(/too old for it; run `farhand upgrade`/);
    await expect.poll(status).toMatch(/offline.*too old/);

    server.revoked = true;
    expect((await service.exited).code).toBe(0);
    expect(await status()).toMatch(/was revoked.*farhand login/);
    await scratch.cli(['runner', 'uninstall']);
    expect(calls().at(-1)).toMatch(/^--user disable --now farhand/);
    expect(units()).toEqual([]);
  });
});

describeWith(ANALYZE, '`farhand up` as a service', () => {
  const { scratch, startUnit } = managedHome();
  let service: CliProcess;
  let api: Api;
  const json = (file) => JSON.parse(readFileSync(join(scratch.home, 'runner', file), 'utf8'));

  story('is installed, survives a crash, and is started by hand', (step) => {
    step('remembers its addresses, and keeps sign-in links out of the journal', async () => {
      const install = scratch.cli([
        'up',
        '--install',
        '--public-url',
        'Laptop.example/',
        '--preview-url',
        ' *.Preview.example/',
      ]);
      ({ service } = await startUnit());
      expect((await install).stdout).toMatch(/in the background.*https:\/\/laptop\.example\/sign-in#code=.*online/s);
      expect((await install).stdout).toContain('Previews  https://*.preview.example\n');
      expect(service.stdout).not.toContain('#code=');
      api = new Api(json('pairing.json').url, json('pairing.json').token);
      const ask = (host: string) => once(get(api.url, { headers: { host } }), 'response');
      expect((await ask(`p1-${'0'.repeat(20)}.preview.example`))[0].resume().statusCode).toBe(401);
      expect((await api.list('GET /v1/repos')).map(({ name }) => name)).toEqual(['project']);
    });

    step('starts a daemon that crashed again', async () => {
      const session = await api.startSession((await api.list('GET /v1/repos'))[0].id, { engine: 'shell' });
      process.kill(json('daemon.json').pid, 'SIGKILL');
      await service.waitFor(/The runner crashed.*SIGKILL/);
      await expect
        .poll(() => api.tool('read_terminal', { repo: 'project' }))
        .toMatchObject({ live: true, sessionId: session.id });
      await service.stop();
      expect(isRunning(session.pid)).toBe(true);
    });

    step('forgets the address when told to, and then explains how to get one', async () => {
      const up = scratch.spawn(['up', '--public-url', 'none']);
      await up.waitFor(/Previews {2}https:\/\/\*.*tailscale serve --bg http:\/\/127.*--public-url/s);
      expect((await scratch.cli(['link'])).stdout).toMatch(/http:\/\/127.*tailscale.*cloudflared/s);
    });

    step('keeps no preview address that the server would refuse, and says that a new one needs a restart', async () => {
      const saved = () => readFileSync(join(scratch.home, 'server/preview-url'), 'utf8');
      expectFailure(await scratch.cli(['up', '--preview-url', 'a.example/b']), /--preview-url is .* no path/);
      expectFailure(await scratch.cli(['up', '--preview-url', 'a.example', '--public-url', 'a.example']), /own host/);
      expect(saved()).toBe('https://*.preview.example');
      expect((await scratch.cli(['up', '--preview-url', 'None'])).stdout).toContain('The new address is saved: none.');
      expectFailure(await scratch.cli(['up', '--preview-url', '8443']), /"8443" is not a server's address/);
      expect(saved).toThrow(/ENOENT/);
    });
  });
});
