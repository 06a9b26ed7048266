import { randomUUID } from 'node:crypto';
import { reportToolRan, seekApproval } from '../approval.ts';
import { type HookHandlers, type HookRun, journalHook } from '../hook-handler.ts';
import { claudeApprovals } from './approvals.ts';
import { runStatusLine, STATUS_LINE_HOOK } from './status-line.ts';

/** Journals the call, and gives what the agent should now hear of its tasks, as added context. */
async function tellTasks(run: HookRun, moment: 'start' | 'prompt'): Promise<object | undefined> {
  const { host, name, input, caller } = run;
  await journalHook(run);
  const mayInherit = moment === 'start' && input.source !== 'clear' && input.source !== 'compact';
  const { text } = await host.request('task', { call: { id: randomUUID(), name: moment }, mayInherit, caller });
  return text ? { hookSpecificOutput: { hookEventName: name, additionalContext: text } } : undefined;
}

export const claudeHookHandlers: HookHandlers = {
  SessionStart: (run) => tellTasks(run, 'start'),
  UserPromptSubmit: (run) => tellTasks(run, 'prompt'),
  PermissionRequest: (run) => seekApproval(run, claudeApprovals),
  [STATUS_LINE_HOOK]: runStatusLine,
  PostToolUse: reportToolRan,
  PostToolUseFailure: reportToolRan,
};
