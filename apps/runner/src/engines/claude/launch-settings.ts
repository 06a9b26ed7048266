import { APPROVAL_WAIT_SECONDS } from '../approval.ts';
import type { LaunchRequest } from '../engine.ts';
import { hookCommand } from '../hook-handler.ts';
import { HOOKS } from './hooks.ts';
import { ownStatusLine, STATUS_LINE_HOOK } from './status-line.ts';

/** The arguments that add Farhand's settings to the user's own, for this launch alone. */
export function settingsArgs({ hookPath, attachments, cwd, env, ownArgs }: LaunchRequest): string[] {
  // The shell's parent tells this process's calls from those of a nested run that was given the same settings.
  const calling = (name: string): object => ({ type: 'command', command: `${hookCommand(hookPath, name)} $PPID` });
  const hook = (name: string, settings?: object): [string, object[]] => [
    name,
    [{ hooks: [{ ...calling(name), ...settings }] }],
  ];
  const hooks = [
    ...HOOKS.map((name) => hook(name)),
    hook('PermissionRequest', { timeout: APPROVAL_WAIT_SECONDS }),
    ...['PostToolUse', 'PostToolUseFailure'].map((name) => hook(name, { async: true })),
  ];
  // `--add-dir` would open a dialog at every start. In a rule, an absolute path begins with two slashes.
  const permissions = attachments && { allow: [`Read(/${attachments}/**)`] };
  // Farhand's status line would run a command from settings that the person has left out.
  const leavesSettingsOut = ownArgs?.some((arg) => arg.startsWith('--setting-sources'));
  const statusLine = leavesSettingsOut ? undefined : { ...ownStatusLine(cwd, env), ...calling(STATUS_LINE_HOOK) };
  // From afar, the failed turn's card decides that.
  const autoContinueAtUsageLimit = ownArgs ? undefined : false;
  const settings = { hooks: Object.fromEntries(hooks), permissions, statusLine, autoContinueAtUsageLimit };
  return ['--settings', JSON.stringify(settings)];
}
