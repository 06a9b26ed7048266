import { z } from 'zod';
import { EngineName } from './engines.ts';
import { Id } from './id.ts';
import { DEFAULT_RUN_MINUTES, DEFAULT_RUN_STEPS, MAX_RUN_STEPS } from './limits.ts';
import { MessageText } from './messages.ts';
import { WorktreeRequest } from './worktrees.ts';

const RepoArgument = z
  .string()
  .trim()
  .optional()
  .describe('An id, a name or name@machine. With one repo it can be left out.');

const TargetArguments = z.object({
  repo: RepoArgument,
  session: z
    .string()
    .trim()
    .optional()
    .describe("A session's id, or its first 8 characters. Leave it out for the repo's main session."),
});
export type TargetArguments = z.infer<typeof TargetArguments>;

const RunArguments = TargetArguments.extend({
  runId: Id.optional().describe('Leave it out for the run that is under way, or else the latest.'),
});

/** What each tool takes, over HTTP, over MCP and in the chat. */
export const TOOL_SPECS = {
  read_terminal: {
    description: "Shows what is on the screen of a repo's session, and opens a session if the repo has none.",
    input: TargetArguments,
  },
  read_timeline: {
    description:
      "Shows a session's latest prompts, replies and tool calls. It works while the machine is offline, and opens no session.",
    input: TargetArguments.extend({ limit: z.int().min(1).max(200).default(30).describe('How many entries.') }),
  },
  send_to_cli: {
    description: "Types text into a repo's session and presses Enter, and opens a session if the repo has none.",
    input: TargetArguments.extend({
      text: MessageText,
      id: Id.optional().describe('A UUID. A call repeated with the same one is typed once.'),
    }),
  },
  start_work: {
    description:
      "Hands an objective to a repo's agent and keeps it at it until the repo's check passes. It returns at once, and the run goes on by itself.",
    input: TargetArguments.extend({
      objective: MessageText,
      engine: EngineName.optional().describe("The agent to use, if not the one that the repo's session has."),
      worktree: WorktreeRequest.optional(),
      maxSteps: z.int().min(1).max(MAX_RUN_STEPS).default(DEFAULT_RUN_STEPS),
      maxMinutes: z
        .number()
        .positive()
        .max(24 * 60)
        .default(DEFAULT_RUN_MINUTES),
      id: Id.optional().describe('A UUID. A call repeated with the same one starts one run.'),
    }),
  },
  check_work: { description: 'Says where a run stands.', input: RunArguments },
  stop_work: { description: 'Stops a run. Its session is left running.', input: RunArguments },
  list_repos: {
    description: 'Lists the repos, each with its machine and whether that machine is online.',
    input: z.object({}),
  },
  list_sessions: {
    description: 'Lists the live sessions, of one repo or of all. It opens none.',
    input: z.object({ repo: RepoArgument }),
  },
  end_session: {
    description: "Stops a session's process and all that it started. It opens none.",
    input: TargetArguments,
  },
} as const;

export type ToolName = keyof typeof TOOL_SPECS;
export type ToolInput<Name extends ToolName> = z.infer<(typeof TOOL_SPECS)[Name]['input']>;
