import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { freePort } from '@farhand/db/embedded';
import { Agent, fetch } from 'undici';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { readServerConfig } from '../../apps/api/src/platform/config.ts';
import { isListening } from '../../packages/db/src/embedded/ports.ts';
import { Api } from '../support/api.ts';
import { CliProcess, type Env } from '../support/cli.ts';
import { createDatabase } from '../support/database.ts';
import { Stack } from '../support/stack.ts';
import { story } from '../support/story.ts';
import { until } from '../support/wait.ts';
import { DOCKERFILE, layOutImage } from './support/image.ts';
import { askShell } from './support/main-job.ts';
import { followManual } from './support/manual.ts';
import { CHECKOUT, describeIf, findProgram, INSTALL_TOOLS, run } from './support/programs.ts';

const [COMPOSE, CADDY, REDIS] = ['docker-compose', 'caddy', 'redis-server'].map(findProgram);

// No container runs. Each service is a process on loopback, with the settings that Compose resolves for it.
describeIf(COMPOSE && CADDY && REDIS, 'the compose file', `Install redis-server, and run: ${INSTALL_TOOLS}`, () => {
  const daemons: { child: ChildProcess; exited: Promise<unknown> }[] = [];
  const nodes: { process: CliProcess; env: Env; url: string }[] = [];
  let stack: Stack;
  let [infra, image, url, ca] = ['', '', '', ''];
  let config;

  const resolveConfig = async () =>
    JSON.parse(await run([COMPOSE, 'config', '--format=json'], { cwd: infra, env: stack.serverEnv }));
  const isHealthy = (env: Env) =>
    run(JSON.parse(DOCKERFILE.match(/^HEALTHCHECK .* CMD (.+)$/m)[1]), { cwd: image, env });
  const throughProxy = (path: string) =>
    fetch(url + path, {
      dispatcher: new Agent({ connect: { ca } }),
      headers: { authorization: `Bearer ${stack.org.token}` },
    });

  /** Asks the proxy, on loopback, under the address's name. */
  async function underName(address: string, headers = {}) {
    const { hostname: servername, host, port, pathname, search } = new URL(address);
    const options = { host: '127.0.0.1', port, servername, ca, path: pathname + search, agent: false };
    const [response] = await once(get({ ...options, headers: { host, ...headers } }), 'response');
    return { status: response.statusCode, headers: response.headers, body: await readText(response) };
  }

  async function startDaemon(port: number, [file, ...args]: string[], env?: Env): Promise<void> {
    const child = spawn(file, args, { cwd: stack.dir, env: { HOME: stack.dir, ...env } });
    daemons.push({ child, exited: once(child, 'exit') });
    let log = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));
    await until(`${file} to listen`, () => {
      if (child.exitCode !== null) throw new Error(`${file} exited:\n${log}`);
      return isListening(port);
    });
  }

  async function startRedis(): Promise<string> {
    const [port, file] = [await freePort(), join(stack.dir, 'redis.conf')];
    writeFileSync(file, `${config.configs.redis.content}bind 127.0.0.1\nport ${port}\n`);
    await startDaemon(port, [REDIS, file]);
    return `127.0.0.1:${port}`;
  }

  async function startNode(name: string, redis: string) {
    const { environment } = config.services[name];
    const REDIS_URL = environment.REDIS_URL.replace('redis:6379', redis);
    const env = { ...stack.serverEnv, ...environment, REDIS_URL, DATABASE_URL: stack.database.url };
    const node = { env, url: '', process: new CliProcess(['server'], { env, bin: join(image, 'bin/farhand.js') }) };
    nodes.push(node);
    node.url = JSON.parse((await node.process.waitFor(/^.*Farhand is serving.*\n/m))[0]).localUrl;
    env.FARHAND_PORT = new URL(node.url).port;
  }

  /** Returns the file of the authority that Caddy makes for `localhost`. */
  async function startProxy(port: number): Promise<string> {
    // With `local_certs`, Caddy is its own authority for every name, and dials no other.
    const onLoopback = `default_bind 127.0.0.1\nhttps_port ${port}\nskip_install_trust\nauto_https disable_redirects\nlocal_certs`;
    const caddyfile = readFileSync(join(infra, 'Caddyfile'), 'utf8')
      .replace('admin off', `$&\n${onLoopback}`)
      .replaceAll(':4781', `:${await freePort()}`)
      .replace(/node(\d):4780/g, (_, number) => new URL(nodes[number - 1].url).host);
    writeFileSync(join(stack.dir, 'Caddyfile'), caddyfile);
    await startDaemon(port, [CADDY, 'run'], { ...config.services.proxy.environment, XDG_DATA_HOME: stack.dir });
    await until('a certificate', () =>
      existsSync(join(stack.dir, 'caddy/certificates/local/localhost/localhost.json')),
    );
    return join(stack.dir, 'caddy/pki/authorities/local/root.crt');
  }

  beforeAll(async () => {
    stack = new Stack(await createDatabase());
    [infra, image] = [join(stack.dir, 'infra'), join(stack.dir, 'image')];
    mkdirSync(infra);
    for (const file of ['compose.yaml', 'Caddyfile']) cpSync(join(CHECKOUT, 'infra', file), join(infra, file));
    await followManual('Compose', { cwd: stack.dir, env: stack.serverEnv });
    const port = await freePort();
    appendFileSync(
      join(infra, '.env'),
      `FARHAND_DOMAIN=localhost:${port}\nFARHAND_PREVIEW_URL=https://*.preview.farhand.test:${port}\n`,
    );
    url = `https://localhost:${port}`;
    config = await resolveConfig();

    layOutImage(image);
    const redis = await startRedis();
    await Promise.all(['node1', 'node2'].map((name) => startNode(name, redis)));
    const authority = await startProxy(port);
    ca = readFileSync(authority, 'utf8');
    Object.assign(stack, { url: nodes[0].url, server: nodes[0].process });
    stack.org = await stack.addOrg();
    stack.machine = await stack.addMachine({ url, env: { NODE_EXTRA_CA_CERTS: authority }, repos: [{ name: 'demo' }] });
    await stack.machine.listedRepo('demo');
  });
  beforeEach(({ onTestFailed }) => onTestFailed(() => stack.printLogs()));
  afterAll(async () => {
    for (const { child } of daemons) child.kill('SIGKILL');
    await Promise.all([...nodes.map(({ process }) => process.stop('SIGKILL')), ...daemons.map(({ exited }) => exited)]);
    if (stack) await Object.assign(stack, { killServer: () => {} }).close();
  });

  it('keeps secrets out of arguments, publishes only the proxy, and wants every secret', async () => {
    const settings = readFileSync(join(infra, '.env'), 'utf8');
    const secrets = [...settings.matchAll(/^(\w+)=([0-9a-f]{32,})$/gm)];
    expect(secrets).toHaveLength(3);
    const services = Object.entries(config.services);
    const args = services.map(([, { command, entrypoint, healthcheck, build }]) => [
      command,
      entrypoint,
      healthcheck,
      build,
    ]);
    for (const [line, name, value] of secrets) {
      expect(JSON.stringify(args)).not.toMatch(new RegExp(`${value}|${name}`));
      writeFileSync(join(infra, '.env'), settings.replace(line, ''));
      await expect(resolveConfig()).rejects.toThrow(new RegExp(`${name} is missing a value`));
    }
    writeFileSync(join(infra, '.env'), settings);
    expect(services.filter(([, { ports }]) => ports).map(([name]) => name)).toEqual(['proxy']);
  });

  it('takes settings that name no address for previews', async () => {
    const settings = readFileSync(join(infra, '.env'), 'utf8');
    writeFileSync(join(infra, '.env'), settings.replace(/^FARHAND_PREVIEW_URL=.*\n/gm, ''));
    const { services } = await resolveConfig().finally(() => writeFileSync(join(infra, '.env'), settings));
    expect(readServerConfig(services.node1.environment).previewUrl).toBeUndefined();
    // So the proxy that the other tests run is the one that these settings get.
    expect(services.proxy).toEqual(config.services.proxy);
  });

  story('serves through its proxy, and then loses a node and its Redis', (step) => {
    step('carries a runner, a terminal and an event stream through TLS', async () => {
      const { sessionId } = await askShell(stack.org.api, 'true');
      const path = `/v1/sessions/${sessionId}`;
      const stream = (await throughProxy(`${path}/events/stream`)).body.pipeThrough(new TextDecoderStream());
      const terminal = new WebSocket(`${url}${path}/terminal`, {
        ca,
        headers: { authorization: `Bearer ${stack.org.token}` },
      });
      let [drawn, heard] = ['', ''];
      terminal.on('message', (data) => (drawn += data));
      await until('a snapshot', () => drawn.includes('snapshot'));

      await stack.org.api.tool('send_to_cli', { text: 'echo streamed-$((6 * 7))' });
      await until('the output', () => drawn.includes('streamed-42'));
      terminal.terminate();
      for await (const text of stream) {
        heard += text;
        if (heard.includes('streamed-')) break;
      }
      expect(heard).toContain('streamed-');
    });

    step("gets a certificate for a preview's name, and for no other", async () => {
      const port = await freePort();
      const serve = `require('http').createServer((_, response) => response.end('shop')).listen(${port}, '127.0.0.1')`;
      const { sessionId: id } = await stack.org.api.tool('send_to_cli', {
        text: `${process.execPath} -e "${serve}" &`,
      });
      await until('the dev server', () => isListening(port));
      const link = await stack.org.api.call('POST /v1/sessions/{id}/previews', { id, body: { port } });
      const { location, 'set-cookie': cookies } = (await underName(link.url)).headers;
      expect(await underName(location, { cookie: cookies[0].split(';')[0] })).toMatchObject({
        status: 200,
        body: 'shop',
      });
      expect(await underName(`${location}healthz`, { host: '127.0.0.1' })).toMatchObject({ status: 421 });

      for (const madeUp of [location.replace(/\/\/p\d+/, '//p1'), location.replace(/\/\/[^:]+/, '//other.test')])
        await expect(underName(madeUp)).rejects.toThrow(/alert internal error/);
      const certified = readdirSync(join(stack.dir, 'caddy/certificates/local'));
      expect(certified).toEqual(['localhost', new URL(location).hostname]);
    });

    step('answers every request while a node stops, and is healthy only with its Redis', async () => {
      await isHealthy(nodes[0].env);
      const statuses = new Set();
      nodes[0].process.stop();
      for (let after = 0; after < 10; after += nodes[0].process.running ? 0 : 1) {
        const response = await throughProxy('/healthz');
        statuses.add(response.status);
        await response.text();
      }
      expect([...statuses]).toEqual([200]);
      const survivor = new Api(nodes[1].url, stack.org.token);
      await expect.poll(() => survivor.tool('read_terminal')).toMatchObject({ ok: true, live: true });

      daemons[0].child.kill('SIGKILL');
      await expect
        .poll(() => isHealthy(nodes[1].env).catch(({ stdout }) => `unhealthy ${stdout}`))
        .toMatch(/^unhealthy.*redis/i);
    });
  });
});
