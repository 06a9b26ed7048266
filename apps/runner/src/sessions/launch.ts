import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Failure, maskSecrets, type Params, type RunnerMethods } from '@farhand/protocol';
import { AGENT_HABITS } from '../engines/catalog.ts';
import type { EndedAt, Engine, LaunchPlan, LaunchRequest } from '../engines/engine.ts';
import { locateEngine } from '../engines/lookup.ts';
import { TASK_SERVER_NAME, taskServer } from '../engines/task-server.ts';
import { readCheckout } from '../git/checkout.ts';
import { Git } from '../git/git.ts';
import type { AcpSpec } from '../host/acp-contract.ts';
import type { HostSpec, SessionRecord } from '../host/contract.ts';
import { socketPath } from '../host/socket-path.ts';
import { SESSION_VARIABLE } from '../os/end-tree.ts';
import { replaceFile } from '../os/files.ts';
import { sessionFiles, statePath } from '../state/layout.ts';
import type { Machine } from '../state/machine.ts';
import { redeemTicket } from '../state/tickets.ts';
import { choose } from '../workspaces/choices.ts';
import { findWithin, requireInside } from '../workspaces/inside.ts';
import type { OpenWorktree } from '../workspaces/open-worktree.ts';
import { requireRepo } from '../workspaces/repos.ts';
import type { ExitEntry } from './history.ts';

/** A host makes little garbage that lives long, and the default young space would cost each 30 MB. */
const PTY_HOST = { flags: ['--max-semi-space-size=2', '--v8-pool-size=1'], bundle: 'host.cjs' };
/** This one passes on only what a model writes, so it can trade speed for memory. */
const ACP_HOST = { flags: [...PTY_HOST.flags, '--no-opt', '--no-sparkplug'], bundle: 'acp-host.cjs' };
const QUOTED_OUTPUT_LENGTH = 600;

export type LaunchParams = Params<RunnerMethods, 'session.launch'>;

export interface Launch {
  /** The program that runs the host. */
  node: string;
  record: SessionRecord;
  spec: HostSpec & Partial<AcpSpec>;
}

/** What the runner knows of a launch, besides what the server asked. */
interface LaunchContext {
  /** Fork the conversation that was asked for. */
  inUse: boolean;
  endedAt?: EndedAt;
  worktree?: OpenWorktree;
  /** The session that this one resumes or forks. */
  before?: SessionRecord;
  /** Where the session works that this one is started beside. */
  besideIn?: string;
  /** The record that a host kept of the conversation that was asked for. */
  earlierRecord?: string;
}

/** A fork has no transcript of its own until its first prompt, so one that had none is made again. */
function planOrForkAgain(engine: Engine, request: LaunchRequest, before: SessionRecord | undefined): LaunchPlan {
  const plan = engine.plan(request);
  if (!before?.forkOf || !plan.obstacle || plan.cleared) return plan;
  const again = engine.plan({ ...request, conversationId: before.forkOf.conversationId, inUse: true });
  return again.obstacle ? plan : again;
}

/** Checks a request against what the machine's owner registered. Its only effect is to use up a ticket. */
export function prepareLaunch(
  machine: Machine,
  params: LaunchParams,
  { inUse, endedAt, worktree, before, besideIn, earlierRecord }: LaunchContext,
): Launch {
  const { home, runtime } = machine;
  const node = runtime.node.find();
  const { sessionId, repoPath, conversationId, ticket } = params;
  const repo = requireRepo(home, repoPath);
  const local = ticket ? redeemTicket(home, ticket, params) : undefined;
  const env = local?.env ?? machine.env;
  const { engine, file } = locateEngine(home, params.engine, env);
  const top = worktree?.cwd ?? repoPath;
  // An engine may have moved to a worktree of its own.
  const otherCheckout = besideIn && existsSync(join(besideIn, '.git')) ? besideIn : undefined;
  const lastIn =
    (conversationId && engine.conversations?.folderOf(conversationId, top, env)) || before?.cwd || otherCheckout;
  const returnTo = lastIn && lastIn !== top ? findWithin(top, lastIn) : undefined;
  const cwd = local
    ? requireInside(worktree?.path ?? repoPath, local.cwd)
    : (returnTo ?? worktree?.cwd ?? requireInside(top, top));
  const files = sessionFiles(home, sessionId);
  const { mode, model } = choose(repo, engine, params);
  const request = {
    home,
    cwd,
    env,
    mode,
    model,
    hookPath: statePath(home, 'hook'),
    attachments: files.attachments,
    conversationId,
    inUse,
    endedAt,
    ownArgs: local?.args,
    isRepoEngine: engine.name === repo.engine,
  };
  const { args, statusFile, cleared, acp, ...plan } = planOrForkAgain(engine, request, before);
  const { obstacle } = plan;
  if (obstacle && params.brief === undefined) {
    throw new Failure('launch_failed', `Cannot continue conversation ${conversationId}: ${obstacle}. Start a new one.`);
  }

  const socket = socketPath(files.folder);
  const brief = engine.agent && plan.continuity === 'fresh' && !cleared && params.brief ? params.brief : undefined;
  const continuity = brief ? 'briefed' : plan.continuity;
  // An agent found outside PATH may be a script that needs the node beside it.
  const PATH = !engine.agent || env.PATH?.split(delimiter).includes(dirname(file)) ? [] : [dirname(file)];
  const sessionEnv = {
    ...env,
    PATH: [env.PATH, ...PATH].join(delimiter),
    [SESSION_VARIABLE]: sessionId,
    FARHAND_SESSION_SOCKET: socket,
    FARHAND_HOOK_SHIM: join(runtime.folder, 'hook.cjs'),
  };
  const { gitDir, base } = readCheckout(new Git(cwd, env));
  const setup =
    worktree?.isNew && repo.setup ? { command: repo.setup, env: { FARHAND_REPO_PATH: repoPath } } : undefined;
  const createdAt = Date.now();
  return {
    node,
    record: {
      ...plan,
      gitDir,
      base: (before?.cwd === cwd && before.base) || base,
      repoPath,
      follows: before?.cwd === cwd ? before.id : undefined,
      id: sessionId,
      engine: engine.name,
      cwd,
      socket,
      runtime: runtime.folder,
      createdAt,
      continuity,
      brief,
      ticket,
    },
    spec: {
      sessionId,
      files,
      socket,
      file,
      args: [
        ...args,
        ...(model && !acp ? [`--model=${model}`] : []),
        ...(plan.taskObstacle ? [] : (engine.taskArgs?.(taskServer(runtime, socket), request) ?? [])),
        ...(local?.args ?? []),
      ],
      size: local?.size,
      cwd,
      env: sessionEnv,
      launch: engine.launchRule,
      signals: engine.signals,
      statusFile,
      setup,
      acp: acp && {
        ...acp,
        habits: AGENT_HABITS,
        earlierRecord,
        mayStartFresh: params.brief !== undefined,
        mcpServers: [{ name: TASK_SERVER_NAME, ...taskServer(runtime, socket)({}) }],
      },
    },
  };
}

/** The record is on disk first, so that no host runs which a later daemon could not find. */
export function startHost({ node, record, spec }: Launch, onError: (error: Error) => void): ChildProcess {
  replaceFile(spec.files.record, JSON.stringify(record));
  mkdirSync(spec.files.attachments, { recursive: true, mode: 0o700 });
  const log = openSync(spec.files.log, 'a', 0o600);
  try {
    const { flags, bundle } = spec.acp ? ACP_HOST : PTY_HOST;
    const args = [...flags, join(record.runtime, bundle), record.id];
    const host = spawn(node, args, { cwd: '/', env: {}, detached: true, stdio: ['pipe', 'ignore', log] });
    host.on('error', onError).unref();
    host.stdin?.on('error', onError).end(JSON.stringify(spec));
    return host;
  } finally {
    closeSync(log);
  }
}

export function launchFailure({ label, supports }: Engine, { reason, exitCode, detail = '' }: ExitEntry): Failure {
  if (reason === 'stopped') return new Failure('launch_failed', `${label} was stopped before it had started.`);
  // Its host has put the cause in words.
  if (!supports.terminal && detail.startsWith(label)) return new Failure('launch_failed', maskSecrets(detail));
  const output = maskSecrets(detail).replace(/\s+/g, ' ').trim().slice(-QUOTED_OUTPUT_LENGTH);
  const what = exitCode === null ? 'did not start' : `exited at once with code ${exitCode}`;
  const said = output ? `: "${output}"` : ' and printed nothing';
  return new Failure('launch_failed', `${label} ${what}${said}. Fix that on the machine, then try again.`);
}
