import { z } from 'zod';
import { FilePath } from './checkpoints.ts';
import { ChoiceName, EngineName } from './engines.ts';
import { Id } from './id.ts';
import { DEFAULT_RUN_MINUTES, DEFAULT_RUN_STEPS, MAX_RUN_STEPS } from './limits.ts';
import { MessageText } from './messages.ts';
import { PortNumber } from './ports.ts';
import { OpenPullRequest } from './pull-requests.ts';
import { SearchQuery } from './search.ts';
import { MAX_USAGE_DAYS, TimeZone } from './usage.ts';
import { WorktreeRequest } from './worktrees.ts';

/** Most MCP clients give up on a call after a minute. */
const DEFAULT_WAIT_SECONDS = 50;
const MAX_WAIT_SECONDS = 600;

const RepoArgument = z.string().trim().optional().describe('A name or name@machine.');
const SessionArgument = z.string().trim().optional().describe('An id, or its first 8 characters.');
const RepeatId = Id.optional().describe('A UUID. A call repeated with the same one does nothing twice.');
const Part = z.int().min(1).default(1);

/** An argument that is dropped would have the tool act on another session, or with less care than was asked for. */
function takes<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(', ') || 'none';
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `Nothing was done: this tool has no argument ${issue.keys.join(', ')}. It takes: ${known}.`
        : undefined,
  });
}

const TARGET = { repo: RepoArgument, session: SessionArgument };
const TargetArguments = takes(TARGET);
export type TargetArguments = z.infer<typeof TargetArguments>;

const RunArguments = takes({ ...TARGET, runId: Id.optional() });

/**
 * `reads` changes nothing, and opens no session. `adds` starts or makes something, and takes nothing away.
 * `destroys` may end, overwrite or delete something, or has a program do whatever a text says.
 */
export type ToolEffect = 'reads' | 'adds' | 'destroys';

/** What each tool takes, over HTTP, over MCP and in the chat. A model reads all of it at every step, so keep it short. */
export const TOOL_SPECS = {
  list_asks: {
    effect: 'reads',
    description: 'Lists what needs the person: approvals, questions, tasks and failed turns. Only they can answer.',
    input: takes({ repo: RepoArgument }),
  },
  list_repos: {
    effect: 'reads',
    description: 'Lists the repos, each with its machine and whether that machine is online.',
    input: takes({}),
  },
  list_sessions: {
    effect: 'reads',
    description: 'Lists the live sessions, of one repo or of all.',
    input: takes({ repo: RepoArgument }),
  },
  start_session: {
    effect: 'destroys',
    description: 'Starts a new session of an agent, with its first prompt.',
    input: takes({
      repo: RepoArgument,
      prompt: MessageText.optional(),
      engine: EngineName.optional().describe('Such as claude, codex or gemini.'),
      worktree: WorktreeRequest.optional(),
      beside: SessionArgument.describe('A session whose folder to work in, as for a review of its changes.'),
      mode: ChoiceName.optional().describe('Such as plan.'),
      model: ChoiceName.optional(),
      id: RepeatId,
    }),
  },
  resume_session: {
    effect: 'adds',
    description: 'Goes on from an ended session, with its conversation.',
    input: TargetArguments,
  },
  send_to_cli: {
    effect: 'destroys',
    description: "Types text into a repo's session and presses Enter, and opens a session if the repo has none.",
    input: takes({ ...TARGET, text: MessageText, id: RepeatId }),
  },
  wait_for_turn: {
    effect: 'reads',
    description: "Gives the outcome and the reply of an agent's turn, when it ends.",
    input: takes({ ...TARGET, seconds: z.int().min(0).max(MAX_WAIT_SECONDS).default(DEFAULT_WAIT_SECONDS) }),
  },
  interrupt: {
    effect: 'destroys',
    description: "Interrupts an agent's turn. Its session goes on.",
    input: TargetArguments,
  },
  end_session: {
    effect: 'destroys',
    description: "Stops a session's process and all that it started.",
    input: TargetArguments,
  },
  read_terminal: {
    effect: 'adds',
    description:
      "Shows the screen of a repo's session, or the end of its conversation if it has no terminal. Opens a session if the repo has none.",
    input: TargetArguments,
  },
  read_timeline: {
    effect: 'reads',
    description: "Shows a session's latest prompts, replies and tool calls. It works while the machine is offline.",
    input: takes({ ...TARGET, limit: z.int().min(1).max(200).default(30) }),
  },
  read_diff: {
    effect: 'reads',
    description: "Shows the changes in a session's folder. A long diff comes in parts.",
    input: takes({
      ...TARGET,
      scope: z.enum(['all', 'uncommitted', 'last_turn']).default('all'),
      path: FilePath.optional(),
      part: Part,
    }),
  },
  read_file: {
    effect: 'reads',
    description: "Shows a text file, or lists a folder, in a session's folder. A long one comes in parts.",
    input: takes({ ...TARGET, path: FilePath, part: Part }),
  },
  list_previews: {
    effect: 'reads',
    description: "Lists the ports of a session's dev servers, with a link to preview each.",
    input: takes({ ...TARGET, port: PortNumber.optional() }),
  },
  commit: {
    effect: 'adds',
    description: "Commits a session's uncommitted files: all of them, or `paths`.",
    input: takes({ ...TARGET, message: MessageText, paths: z.array(FilePath).min(1).optional(), id: RepeatId }),
  },
  push: {
    effect: 'adds',
    description: "Pushes a session's branch.",
    input: TargetArguments,
  },
  open_pull_request: {
    effect: 'adds',
    description: "Pushes a session's branch and opens a pull request. Commit first.",
    input: takes({ ...TARGET, ...OpenPullRequest.pick({ title: true, body: true, draft: true }).shape, id: RepeatId }),
  },
  undo: {
    effect: 'destroys',
    description: "Puts back the files that a session's last turn changed.",
    input: takes({ ...TARGET, id: RepeatId }),
  },
  start_work: {
    effect: 'destroys',
    description:
      "Starts a run, which keeps an agent at an objective until the repo's check passes. It returns at once.",
    input: takes({
      ...TARGET,
      objective: MessageText,
      engine: EngineName.optional(),
      worktree: WorktreeRequest.optional(),
      maxSteps: z.int().min(1).max(MAX_RUN_STEPS).default(DEFAULT_RUN_STEPS),
      maxMinutes: z
        .number()
        .positive()
        .max(24 * 60)
        .default(DEFAULT_RUN_MINUTES),
      id: RepeatId,
    }),
  },
  check_work: { effect: 'reads', description: 'Says where a run stands.', input: RunArguments },
  pause_work: { effect: 'adds', description: 'Pauses a run.', input: RunArguments },
  resume_work: { effect: 'destroys', description: 'Resumes a paused run.', input: RunArguments },
  stop_work: { effect: 'destroys', description: 'Stops a run. Its session is left running.', input: RunArguments },
  search: {
    effect: 'reads',
    description: 'Finds the sessions that changed a file, or have all these words in one prompt, reply or tool call.',
    input: takes({
      query: SearchQuery.shape.q,
      repo: RepoArgument,
      since: z.iso.date().optional(),
      until: z.iso.date().optional(),
      timeZone: TimeZone.optional(),
    }),
  },
  read_usage: {
    effect: 'reads',
    description: 'Gives tokens and estimated cost.',
    input: takes({
      days: z.int().min(1).max(MAX_USAGE_DAYS).default(1).describe('1 is today.'),
      timeZone: TimeZone.optional(),
    }),
  },
} as const satisfies Record<string, { effect: ToolEffect; description: string; input: z.ZodType }>;

export type ToolName = keyof typeof TOOL_SPECS;
export type ToolInput<Name extends ToolName> = z.infer<(typeof TOOL_SPECS)[Name]['input']>;
