import { once, setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { lockNode, migrateDatabase, openDatabase } from '@farhand/db';
import { Failure, LINK_CLOSE, MAX_LINK_FRAME_BYTES } from '@farhand/protocol';
import { createAdaptorServer } from '@hono/node-server';
import type { Logger } from 'pino';
import { WebSocketServer } from 'ws';
import { holdBots } from '../features/bots/hold.ts';
import { loadOperatorModel } from '../features/chat/models/choose.ts';
import { PreviewSite } from '../features/previews/site.ts';
import { singleNodeBackend } from '../fleet/backend.ts';
import { Admissions, closeForRestart } from '../fleet/links/admissions.ts';
import { Links } from '../fleet/links/links.ts';
import { saveLastSeen } from '../fleet/runners/last-seen.ts';
import { countAcceptStreak } from '../http/accept-queue.ts';
import { divert, type Site } from '../http/divert.ts';
import { prepareDrain } from '../http/drain.ts';
import { listenForAccessChanges } from '../identity/access-changes.ts';
import { createAuth } from '../identity/sign-in/auth.ts';
import { Bus } from '../platform/bus.ts';
import { localUrlOf, type ServerConfig } from '../platform/config.ts';
import { inBackground, type OwnPackage, type Platform } from '../platform/context.ts';
import { serializeError } from '../platform/log.ts';
import { OpenConnections } from '../platform/open-connections.ts';
import { onClockJump } from '../platform/sleep-clock.ts';
import { Watchers } from '../platform/watchers.ts';
import type { Services } from '../session/context.ts';
import { type App, createApp } from './http.ts';
import { jobHandlers } from './jobs.ts';
import { REACTIONS } from './reactions.ts';
import { recoverFromBreak } from './recover.ts';
import { catchUpAfterSleep, resumeWork, SWEPT_TOPIC, sweepIntervalMs } from './sweep.ts';

export interface ServerOptions {
  config: ServerConfig;
  databaseUrl: string;
  /** Makes this one of several nodes. */
  redisUrl?: string;
  /** Signs cookies and link tokens. */
  secret: string;
  migrationsDir: string;
  consoleDir: string;
  ownPackage: OwnPackage;
  log: Logger;
}

export interface RunningServer {
  /** The address that people use. */
  url: string;
  /** Where this machine reaches it. */
  localUrl: string;
  stop(): Promise<void>;
}

type Sites = { app: App; previews: Site };

/** Longer than a proxy's or a client's own, so that we never close a connection just as it is reused. */
const KEEP_ALIVE_MS = 75_000;
/** Linux's own ceiling. Past the backlog a connection is dropped, and its client waits seconds to try again. */
const ACCEPT_BACKLOG = 4096;

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { databaseUrl, redisUrl, secret } = options;
  const log = options.log.child({}, { serializers: { err: serializeError } });
  const stopping = new AbortController();
  // Each chat turn under way listens to it.
  setMaxListeners(0, stopping.signal);
  const closers: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    stopping.abort();
    for (const close of closers.splice(0).reverse()) await close();
  };

  try {
    const lock = await lockNode(databaseUrl, { secret, shared: redisUrl !== undefined });
    closers.push(lock.release);
    await migrateDatabase(databaseUrl, options.migrationsDir);
    const db = await openDatabase(databaseUrl);
    closers.push(db.close);
    const backend = redisUrl
      ? await (await import('../fleet/cluster/backend.ts')).redisBackend(redisUrl, lock, stopping.signal, log)
      : await singleNodeBackend(databaseUrl, log);
    const { jobs } = backend;
    closers.push(backend.close, jobs.close);

    // The app needs the port, which may be chosen only now, and the other nodes' runners. Requests wait for it.
    let serve!: (sites: Sites) => void;
    const sites = new Promise<Sites>((resolve) => {
      serve = resolve;
    });
    const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_LINK_FRAME_BYTES });
    const server = createAdaptorServer({
      fetch: async (request, env) => (await sites).app.fetch(request, env),
      websocket: { server: sockets },
      serverOptions: { keepAliveTimeout: KEEP_ALIVE_MS },
    }) as Server;
    divert(
      server,
      sites.then(({ previews }) => previews),
    );
    const drain = prepareDrain(server);
    const config = await listen(server, options.config);
    const platform: Platform = {
      config,
      secret,
      ownPackage: options.ownPackage,
      db,
      jobs,
      log,
      bus: new Bus(),
      limits: backend.limits,
      connections: new OpenConnections(stopping.signal),
      othersReachable: backend.reachable,
      watchers: new Watchers(),
      stopping: stopping.signal,
    };
    const services: Services = {
      ...platform,
      auth: createAuth(platform),
      links: new Links(),
      admissions: new Admissions(countAcceptStreak(server)),
      reactions: REACTIONS,
    };
    closers.push(async () => {
      // The links stay until then, since a request that is being answered may need its runner.
      await drain();
      const links = services.links.all();
      closeForRestart(links);
      for (const socket of sockets.clients) socket.close(LINK_CLOSE.restart);
      server.closeAllConnections();
      await saveLastSeen(services, links).catch((err: unknown) =>
        log.warn({ err }, 'saving when runners were last heard failed'),
      );
      for (const socket of sockets.clients) socket.terminate();
    });
    if (config.metricsToken) {
      const { Metrics } = await import('../platform/metrics.ts');
      services.metrics = new Metrics({
        runners: () => services.links.all().length,
        timelines: () => services.watchers.here().length,
        othersReachable: backend.reachable,
      });
    }
    if (config.chat) await loadOperatorModel(config.chat, config.chatContextTokens);
    await backend.join(services, () => recoverFromBreak(services));
    await listenForAccessChanges(services);
    closers.push(await holdBots(services));
    serve({ app: createApp(services, options.consoleDir), previews: new PreviewSite(services) });

    services.bus.subscribe(SWEPT_TOPIC, () => {
      inBackground(services, 'renewing this node', Promise.all([lock.renew(), saveLastSeen(services)]));
    });
    await jobs.start(jobHandlers(services), sweepIntervalMs(config));
    inBackground(services, 'resuming work', resumeWork(services));
    closers.push(onClockJump(() => inBackground(services, 'catching up', catchUpAfterSleep(services))));
    return { url: config.publicUrl, localUrl: localUrlOf(config.host, config.port), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Returns the configuration with the port that was taken. */
async function listen(server: Server, config: ServerConfig): Promise<ServerConfig> {
  const { host } = config;
  await once(server.listen({ port: config.port, host, backlog: ACCEPT_BACKLOG }), 'listening').catch(
    (cause: NodeJS.ErrnoException) => {
      const message =
        cause.code === 'EADDRINUSE'
          ? `Port ${config.port} on ${host} is in use. Stop what is using it, or set FARHAND_PORT to another.`
          : `Cannot listen on ${host}:${config.port} (${cause.code}). Check FARHAND_HOST and FARHAND_PORT.`;
      throw new Failure('unavailable', message, { cause });
    },
  );
  const { port } = server.address() as AddressInfo;
  const isDerived = config.publicUrl === localUrlOf(host, config.port);
  return { ...config, port, publicUrl: isDerived ? localUrlOf(host, port) : config.publicUrl };
}
