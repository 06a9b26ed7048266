import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../../os/child.ts';
import { hasCode, ifPresent, listFolder } from '../../os/files.ts';
import { byPlatform } from '../../os/platform.ts';
import { type Json, parseEntry } from '../../transcripts/json.ts';

/** Where a company puts its policy. */
export const MANAGED_FOLDER: string = byPlatform({
  linux: '/etc/claude-code',
  macos: '/Library/Application Support/ClaudeCode',
});

export function configDirOf(cwd: string, env: Partial<Environment>): string {
  return resolve(cwd, env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude'));
}

/** The last is Claude Code's copy of the settings that a company keeps on its maker's server. */
export function managedFiles(configDir: string, folder: string = MANAGED_FOLDER): string[] {
  const parts = join(folder, 'managed-settings.d');
  return [
    join(folder, 'managed-settings.json'),
    ...listFolder(parts).flatMap((name) => (name.endsWith('.json') ? join(parts, name) : [])),
    join(configDir, 'remote-settings.json'),
  ];
}

/** A project's files, the one that outranks the other first. */
export function projectFiles(folder: string): string[] {
  return ['settings.local.json', 'settings.json'].map((name) => join(folder, '.claude', name));
}

/** Empty for a file that Claude Code could not read either. */
export function readSettings(file: string): Json {
  try {
    return parseEntry(ifPresent(() => readFileSync(file, 'utf8')) ?? '') ?? {};
  } catch (error) {
    if (hasCode(error, 'EACCES', 'EISDIR')) return {};
    throw error;
  }
}
