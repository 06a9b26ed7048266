import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../os/child.ts';
import { ifPresent } from '../../os/files.ts';
import { parseEntry } from '../../transcripts/json.ts';
import { configDirOf } from './launch.ts';

const MANAGED = `${process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'}/managed-settings.json`;

export function hooksDisabledBy(repoPaths: string[], env: Environment): string | undefined {
  const ofRepos = repoPaths.flatMap((path) =>
    ['settings.json', 'settings.local.json'].map((name) => join(path, '.claude', name)),
  );
  return [MANAGED, join(configDirOf(process.cwd(), env), 'settings.json'), ...ofRepos].find((file) => {
    const settings = parseEntry(ifPresent(() => readFileSync(file, 'utf8')) ?? '');
    return settings?.disableAllHooks === true || (file === MANAGED && settings?.allowManagedHooksOnly === true);
  });
}
