import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../os/child.ts';
import { configDirOf, MANAGED_FOLDER, managedFiles, projectFiles, readSettings } from './settings-files.ts';

export function hooksDisabledBy(repoPaths: string[], env: Environment): string | undefined {
  const configDir = configDirOf(process.cwd(), env);
  const managed = managedFiles(configDir);
  return [...managed, join(configDir, 'settings.json'), ...repoPaths.flatMap(projectFiles)].find((file) => {
    const { disableAllHooks, allowManagedHooksOnly } = readSettings(file);
    return disableAllHooks === true || (managed.includes(file) && allowManagedHooksOnly === true);
  });
}

/** Under these policies, Claude Code exits at once if it is given an MCP server. */
export function taskObstacleIn(configDir: string, folder: string = MANAGED_FOLDER): string | undefined {
  const servers = join(folder, 'managed-mcp.json');
  if (existsSync(servers)) return `${servers} decides which MCP servers Claude Code may use`;
  const file = managedFiles(configDir, folder).find((each) => readSettings(each).disableSideloadFlags === true);
  return file && `${file} sets disableSideloadFlags`;
}
