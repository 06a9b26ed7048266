import { TASK_SERVER_NAME, type TaskServer } from '../task-server.ts';

/** A JSON string, or a list of them, is also TOML. */
export function taskArgs(taskServer: TaskServer): string[] {
  const settings = {
    ...taskServer({ callIdField: 'callId', tellsAtStart: true }),
    default_tools_approval_mode: 'approve',
  };
  return Object.entries(settings).flatMap(([key, value]) => [
    '--config',
    `mcp_servers.${TASK_SERVER_NAME}.${key}=${JSON.stringify(value)}`,
  ]);
}
