import { z } from 'zod';
import { containsPath } from '../os/paths.ts';
import { statePath } from '../state/layout.ts';
import { readSettingsFolder } from '../state/read-settings.ts';

/** What the runner knows of a worktree that it made. It is kept after the worktree is removed. */
const WorktreeRecord = z.object({
  repoPath: z.string(),
  /** The branch that it was made for. With the repo, that names it. */
  branch: z.string(),
  /** Its top folder. */
  path: z.string(),
  base: z.string().optional(),
});
export type WorktreeRecord = z.infer<typeof WorktreeRecord>;

/** The worktree that holds this folder, if Farhand made it. */
export function worktreeAround(home: string, folder: string): WorktreeRecord | undefined {
  const { items } = readSettingsFolder(statePath(home, 'workspaces'), WorktreeRecord, 'Delete the file.');
  return items.find(({ path }) => containsPath(path, folder));
}
