import { Failure, type Repo, shortId } from '@farhand/protocol';
import {
  engineEnvironment,
  issueTicket,
  LocalSession,
  locateEngine,
  machineEngines,
  withdrawTicket,
  worktreeAround,
} from '@farhand/runner';
import { daemonPid, readPairing } from '@farhand/runner/state';
import { attach } from '../attach/attach.ts';
import { detachKey } from '../attach/detach-key.ts';
import { nothingToRunHere } from '../attach/no-terminal.ts';
import { requireTerminal, terminalSize } from '../attach/own-terminal.ts';
import { type Client, signedInClient } from '../client/client.ts';
import { eventually, stopRequested } from '../lifetime.ts';
import { withoutServerConnections } from '../server/connections.ts';
import { repoAround } from './repo-around.ts';

const LISTING_DEADLINE_MS = 15_000;
const SPAWN_DEADLINE_MS = 60_000;

type RunRequest = { engine?: string; args: string[]; yes: boolean };

/** A repo that was just added takes a moment to reach the server. */
async function listedRepo(client: Client, home: string, path: string): Promise<Repo> {
  const runnerId = readPairing(home)?.runnerId;
  let repo: Repo | undefined;
  await eventually(LISTING_DEADLINE_MS, async () => {
    repo = (await client.list('GET /v1/repos')).find((one) => one.runnerId === runnerId && one.path === path);
    return repo !== undefined;
  });
  if (repo) return repo;
  throw new Failure('runner_offline', `The runner has not told the server of ${path}. Run \`farhand doctor\`.`);
}

/** Resolves when the process exists. The server answers only once it has settled, which a person would notice. */
async function spawned(home: string, ticket: string, launch: Promise<unknown>): Promise<LocalSession> {
  let refusal: unknown;
  launch.catch((error: unknown) => (refusal = error));
  void stopRequested().then(() => (refusal = new Failure('conflict', 'Interrupted. `farhand ls` shows what started.')));
  let session: LocalSession | undefined;
  await eventually(SPAWN_DEADLINE_MS, async () => {
    session ??= LocalSession.find(home, (record) => record.ticket === ticket);
    return session?.hasSpawned || refusal !== undefined;
  });
  if (session?.hasSpawned) return session;
  throw refusal ?? new Failure('launch_failed', 'The session did not start. Run `farhand doctor`.');
}

function requireEngineWithTerminal(home: string, name: string): void {
  const engine = machineEngines(home).find((each) => each.name === name);
  if (engine && !engine.supports.terminal) throw nothingToRunHere(engine);
}

export async function run(home: string, { args, ...request }: RunRequest): Promise<void> {
  requireTerminal();
  const key = detachKey(process.env.FARHAND_DETACH_KEY);
  const client = signedInClient(home);
  if (!daemonPid(home)) {
    throw new Failure('runner_offline', 'The runner is stopped. Start it with `farhand up` or `farhand runner`.');
  }
  const [cwd, env] = [process.cwd(), engineEnvironment(withoutServerConnections(home))];
  const named = request.engine && locateEngine(home, request.engine, env).engine.name;
  // Before the folder is added as a repo for nothing.
  if (named) requireEngineWithTerminal(home, named);
  const repo = await repoAround(home, cwd, request.yes);
  const engine = named || repo.engine;
  if (!named) requireEngineWithTerminal(home, engine);
  const { id: repoId } = await listedRepo(client, home, repo.path);

  const ticket = issueTicket(home, { repoPath: repo.path, engine, cwd, args, env, size: terminalSize() });
  const worktree = worktreeAround(home, cwd);
  const inWorktree = worktree?.repoPath === repo.path ? worktree.path : undefined;
  const launch = client.call('POST /v1/sessions', { body: { repoId, engine, ticket, inWorktree } });
  const session = await spawned(home, ticket, launch).finally(() => withdrawTicket(home, ticket));
  console.error(`Session ${shortId(session.record.id)}. ${key.label} detaches, and leaves it running.`);
  await attach(session, key);
}
