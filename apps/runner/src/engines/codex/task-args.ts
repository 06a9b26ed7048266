import { TASK_SERVER_NAME, type TaskServer, TELL_AT_START } from '../../tasks/server.ts';

/** A JSON string, or a list of them, is also TOML. */
export function taskArgs({ command, args }: TaskServer): string[] {
  const settings = { command, args: [...args, TELL_AT_START], default_tools_approval_mode: 'approve' };
  return Object.entries(settings).flatMap(([key, value]) => [
    '--config',
    `mcp_servers.${TASK_SERVER_NAME}.${key}=${JSON.stringify(value)}`,
  ]);
}
