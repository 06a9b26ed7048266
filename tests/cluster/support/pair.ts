import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { FaultProxy } from '../../faults/support/proxy.ts';
import { Site } from '../../faults/support/site.ts';
import { Api } from '../../support/api.ts';
import { CliProcess, type Env, scratchEnv } from '../../support/cli.ts';
import { createDatabase } from '../../support/database.ts';
import { startRedis } from './redis.ts';

/** One `farhand server`, with a home of its own. */
export class Node {
  readonly env: Env;
  process!: CliProcess;
  port = 0;
  api!: Api;

  constructor(env: Env) {
    this.env = env;
  }

  async start(token?: string): Promise<void> {
    this.process = new CliProcess(['server'], { env: this.env });
    const [line] = await this.process.waitFor(/^.*Farhand is serving.*\n/m);
    const { localUrl } = JSON.parse(line);
    this.port = Number(new URL(localUrl).port);
    this.api = new Api(localUrl, token ?? this.api?.token);
  }
}

/** Two nodes that start together on an empty database. The site's own address is a door that leads to `a` at first. */
export function twoNodes(moreEnv: () => Promise<Env> | Env = () => ({})) {
  const pair = {} as { a: Node; b: Node; site: Site; door: FaultProxy; redis: Awaited<ReturnType<typeof startRedis>> };
  beforeAll(async () => {
    pair.redis = await startRedis();
    pair.door = await FaultProxy.start(0);
    const url = `http://127.0.0.1:${pair.door.port}`;
    const shared = { REDIS_URL: pair.redis.url, FARHAND_SECRET: randomUUID(), FARHAND_PUBLIC_URL: url };
    const site = new Site(await createDatabase(), { ...shared, ...(await moreEnv()) });
    const { HOME: _, FARHAND_HOME: __, ...env } = site.serverEnv;
    const [a, b] = ['a', 'b'].map((name) => new Node(scratchEnv(join(site.dir, name), env)));
    Object.assign(pair, { site, a, b });
    await Promise.all([a.start(), b.start()]);
    Object.assign(site, { url, server: a.process });
    pair.door.targetPort = a.port;
    site.org = await site.addOrg();
    site.api = site.org.api;
    for (const node of [a, b]) node.api = new Api(node.api.url, site.org.token);
  });
  beforeEach(({ onTestFailed }) => {
    onTestFailed(() => {
      for (const { process } of [pair.a, pair.b]) console.error((process.stdout + process.stderr).slice(-4000));
    });
  });
  afterAll(async () => {
    await Promise.all([pair.a, pair.b].map((node) => node?.process.stop('SIGKILL')));
    await Promise.all([pair.site?.close(), pair.door?.close(), pair.redis?.close()]);
  });
  return pair;
}
