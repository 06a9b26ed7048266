import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { describe, it } from 'vitest';
import { FaultProxy } from '../../faults/support/proxy.ts';
import { dockerRuns } from '../../support/docker.ts';
import { until } from '../../support/wait.ts';

const inDocker = await dockerRuns();

/** A suite that needs Redis. */
export function describeWithRedis(name: string, suite: () => void): void {
  if (inDocker || !spawnSync('redis-server', ['--version']).error) return void describe(name, suite);
  const why = `${name}: skipped, since Docker is not running and there is no redis-server on PATH.`;
  console.warn(why);
  it.skip(why, () => {});
}

async function launch(password: string): Promise<{ port: number; kill(): Promise<unknown> }> {
  if (inDocker) {
    const { RedisContainer } = await import('@testcontainers/redis');
    const container = await new RedisContainer('redis:7-alpine').withPassword(password).start();
    return { port: container.getPort(), kill: () => container.stop() };
  }
  const placeholder = await FaultProxy.start(0);
  const { port } = placeholder;
  await placeholder.close();
  const server = spawn('redis-server', ['-']);
  const exited = once(server, 'exit');
  server.stdin.end(`bind 127.0.0.1\nport ${port}\nsave ""\nrequirepass ${password}\n`);
  let log = '';
  server.stdout.on('data', (text) => {
    log += text;
  });
  await until('Redis to start', () => server.exitCode !== null || log.includes('Ready to accept'));
  // Another test may have taken the port in between.
  if (log.includes('Address already in use')) return launch(password);
  if (server.exitCode !== null) throw new Error(`Redis did not start: ${log}`);
  return { port, kill: () => (server.kill('SIGKILL') ? exited : Promise.resolve()) };
}

/** A Redis that saves nothing, behind a proxy that keeps its address through a restart. */
export async function startRedis() {
  const password = randomUUID();
  let server = await launch(password);
  const proxy = await FaultProxy.start(server.port);
  const url = `redis://:${password}@127.0.0.1:${proxy.port}`;
  return {
    url,
    password,
    proxy,
    async empty() {
      const client = new Redis(url);
      await client.flushall().finally(() => client.disconnect());
    },
    async stop() {
      proxy.mode = 'refusing';
      await server.kill();
    },
    async start() {
      server = await launch(password);
      proxy.targetPort = server.port;
      proxy.mode = 'open';
    },
    close: () => proxy.close().then(server.kill),
  };
}
