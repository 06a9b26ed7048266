import { APPROVAL_WAIT_SECONDS } from '../approval.ts';
import type { LaunchRequest } from '../engine.ts';
import { hookCommand } from '../hook-handler.ts';
import { HOOKS } from './hooks.ts';

/** The arguments that add Farhand's settings to the user's own, for this launch alone. */
export function settingsArgs({ hookPath, attachments }: LaunchRequest, _configDir: string): string[] {
  // The shell's parent tells this process's calls from those of a nested run that was given the same settings.
  const hook = (name: string, settings?: object): [string, object[]] => [
    name,
    [{ hooks: [{ type: 'command', command: `${hookCommand(hookPath, name)} $PPID`, ...settings }] }],
  ];
  const hooks = [
    ...HOOKS.map((name) => hook(name)),
    hook('PermissionRequest', { timeout: APPROVAL_WAIT_SECONDS }),
    ...['PostToolUse', 'PostToolUseFailure'].map((name) => hook(name, { async: true })),
  ];
  // `--add-dir` would open a dialog at every start. In a rule, an absolute path begins with two slashes.
  const permissions = attachments && { allow: [`Read(/${attachments}/**)`] };
  return ['--settings', JSON.stringify({ hooks: Object.fromEntries(hooks), permissions })];
}
