import { createHash } from 'node:crypto';
import { APPROVAL_WAIT_SECONDS } from '../approval.ts';
import { hookCommand } from '../hook-handler.ts';
import { APPROVAL_HOOK } from './approvals.ts';

/** It names the conversation at its first prompt, even if the person has taken the id out of the title. */
export const START_HOOK = 'CodexSessionStart';

const HOOKS = [
  {
    event: 'PermissionRequest',
    key: 'permission_request',
    name: APPROVAL_HOOK,
    settings: { statusMessage: 'Approval needed: press a key to answer here', timeout: APPROVAL_WAIT_SECONDS },
  },
  { event: 'SessionStart', key: 'session_start', name: START_HOOK, settings: { timeout: 30 } },
];

/** Adds the hooks, and marks them alone as trusted, for this launch. The person's own hooks are still reviewed. */
export function hookArgs(hookPath: string): string[] {
  const added = HOOKS.map(({ event, key, name, settings }) => {
    // Codex hashes these as JSON, with the keys in this order.
    const handler = { async: false, command: hookCommand(hookPath, name), ...settings, type: 'command' };
    const identity = JSON.stringify({ event_name: key, hooks: [handler] });
    const hash = createHash('sha256').update(identity).digest('hex');
    const fields = Object.entries(handler).map(([field, value]) => `${field}=${JSON.stringify(value)}`);
    return {
      setting: `hooks.${event}=[{hooks=[{${fields.join(',')}}]}]`,
      // Codex's name for the first such hook on its command line.
      trust: `"/<session-flags>/config.toml:${key}:0:0"={trusted_hash="sha256:${hash}"}`,
    };
  });
  const settings = [...added.map(({ setting }) => setting), `hooks.state={${added.map(({ trust }) => trust)}}`];
  return settings.flatMap((setting) => ['--config', setting]);
}
