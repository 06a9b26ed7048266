import { mkdirSync, watch } from 'node:fs';
import { type Build, Failure, type Inventory } from '@farhand/protocol';
import type { Logger } from 'pino';
import { pruneCheckpoints } from './checkpoints/prune.ts';
import { engineEnvironment } from './engines/environment.ts';
import { enginesOf, listEngines } from './engines/lookup.ts';
import { Link, type LinkState } from './link/link.ts';
import { unlessDiskFull } from './os/files.ts';
import { finishRestores } from './restore/restore.ts';
import { CheckpointWatch } from './review/checkpoint-watch.ts';
import { Checkpointer } from './review/checkpointer.ts';
import { Clones } from './roots/clones.ts';
import { listRoots } from './roots/roots.ts';
import { followNode } from './sessions/follow-node.ts';
import { keepAwake } from './sessions/keep-awake.ts';
import { SessionRegistry } from './sessions/registry.ts';
import { type DaemonLock, lockDaemon } from './state/daemon-lock.ts';
import { statePath } from './state/layout.ts';
import { type Pairing, readPairing } from './state/pairing.ts';
import { runtimeFor } from './state/runtime.ts';
import { expireTickets } from './state/tickets.ts';
import { choicesIn } from './workspaces/choices.ts';
import { listRepos } from './workspaces/repos.ts';

/** Finds a newly installed engine, and repos on a disk that cannot be watched. */
const INVENTORY_INTERVAL_MS = 5000;
const CLEANUP_INTERVAL_MS = 60 * 60 * 1000;

interface RunnerOptions {
  home: string;
  /** The folder that the runner's build makes. */
  runtimeDir: string;
  version: string;
  build?: Build;
  log: Logger;
  /** What engines inherit, less Farhand's own variables. The default is this process's. */
  env?: NodeJS.ProcessEnv;
  /** Whether to keep the machine from idle sleep while an agent is working or waiting. */
  keepAwake?: boolean;
  onState?(state: LinkState): void;
}

export interface RunningRunner {
  /** Settles after the first greeting. */
  online: Promise<void>;
  /** Settles if the runner is revoked. It no longer dials, and waits to be stopped. */
  failed: Promise<Failure>;
  /** Leaves the sessions running, and counts them. */
  stop(): Promise<{ running: number }>;
}

function requirePairing(home: string): Pairing {
  const pairing = readPairing(home);
  if (!pairing) throw new Failure('runner_never_paired', 'This machine is not paired. Run `farhand login URL` first.');
  return pairing;
}

function watchSettings(folder: string, log: Logger, onChange: () => void): { close(): void } | undefined {
  const unwatched = (err: unknown): void =>
    log.warn({ err, folder }, 'Cannot watch a folder of settings, so a change shows a little late.');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return watch(folder, onChange).on('error', unwatched);
  } catch (error) {
    unwatched(error);
    return undefined;
  }
}

function run({ home, runtimeDir, version, log, ...options }: RunnerOptions, lock: DaemonLock): RunningRunner {
  const env = engineEnvironment(options.env ?? process.env);
  const runtime = runtimeFor(home, runtimeDir);
  if (!unlessDiskFull(runtime.install)) log.warn('The disk is full, so no session can start until there is room.');
  const registry = new SessionRegistry({ home, env, runtime }, log);
  const checkpointer = new Checkpointer(registry, log);
  const checkpointWatch = new CheckpointWatch(registry, checkpointer);
  const clones = new Clones(registry.machine, log);
  const inventory = (): Inventory => {
    const engines = enginesOf(home);
    const repos = listRepos(home).map((repo) => ({
      path: repo.path,
      name: repo.name,
      engine: repo.engine,
      choices: choicesIn(repo, engines),
      formerPaths: repo.formerPaths,
    }));
    return { repos, engines: listEngines(home, env, engines), roots: listRoots(home), clones: clones.list() };
  };

  let markOnline: () => void;
  const online = new Promise<void>((resolve) => {
    markOnline = resolve;
  });
  const onState = (state: LinkState): void => {
    if (state.state === 'online') markOnline();
    options.onState?.(state);
  };
  const link = new Link({
    registry,
    checkpointer,
    clones,
    version,
    build: options.build,
    log,
    inventory,
    onState,
    pairing: () => requirePairing(home),
  });

  const logged = (what: string, work: () => Promise<void>) => (): void => {
    work().catch((err: unknown) => log.error({ err }, `Could not ${what}.`));
  };
  const sendInventory = logged('list the repos', async () => link.connection?.sendInventory());
  const removeOldSessions = logged('remove old sessions', async () => registry.removeOldSessions());
  const removeOldCheckpoints = logged('remove old checkpoints', () => pruneCheckpoints(home, Date.now()));
  const watchers = (['repos', 'roots', 'clones', 'engines', 'offers'] as const).map((entry) =>
    watchSettings(statePath(home, entry), log, sendInventory),
  );
  const expire = logged('remove old tickets', async () => expireTickets(home));
  const renewLock = logged('renew the lock', async () => lock.renew());
  const lookForNode = logged('look for Node', () => followNode(registry));
  const timers = [
    setInterval(lookForNode, INVENTORY_INTERVAL_MS),
    setInterval(renewLock, INVENTORY_INTERVAL_MS),
    setInterval(expire, INVENTORY_INTERVAL_MS),
    setInterval(sendInventory, INVENTORY_INTERVAL_MS),
    setInterval(removeOldSessions, CLEANUP_INTERVAL_MS),
    setInterval(removeOldCheckpoints, CLEANUP_INTERVAL_MS),
  ];
  removeOldCheckpoints();

  const closing = new AbortController();
  if (options.keepAwake) logged('keep the machine awake', () => keepAwake(registry, log, closing.signal))();

  let stopped: Promise<{ running: number }> | undefined;
  async function stop(): Promise<{ running: number }> {
    closing.abort();
    for (const watcher of watchers) watcher?.close();
    for (const timer of timers) clearInterval(timer);
    checkpointWatch.close();
    await Promise.all([clones.close(), link.stop()]);
    registry.close();
    const running = registry.running().length;
    lock.release();
    return { running };
  }
  return {
    online,
    failed: new Promise((resolve, reject) => link.ended.then((failure) => failure && resolve(failure), reject)),
    stop: () => (stopped ??= stop()),
  };
}

/** Starts the daemon of one home. It returns before the link is up, which may take for ever. */
export async function startRunner(options: RunnerOptions): Promise<RunningRunner> {
  requirePairing(options.home);
  const lock = lockDaemon(options.home);
  try {
    await finishRestores(options.home, options.log);
    return run(options, lock);
  } catch (error) {
    lock.release();
    throw error;
  }
}
