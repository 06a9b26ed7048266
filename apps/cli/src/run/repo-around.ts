import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { type LocalRepo, owningRepo, worktreeAround } from '@farhand/runner';
import { addOrMoveRepo } from '../repos/add-or-move.ts';
import { agrees } from '../terminal/agrees.ts';
import { oneLine } from '../terminal/print.ts';

/** A home folder that is a checkout holds dotfiles, and is not the project. */
function checkoutRoot(folder: string): string | undefined {
  if (folder === homedir() || folder === dirname(folder)) return undefined;
  return existsSync(join(folder, '.git')) ? folder : checkoutRoot(dirname(folder));
}

/** The folder to add as a repo, for someone who is in `folder`. */
export function repoRootFor(home: string, folder: string): string {
  return worktreeAround(home, folder)?.repoPath ?? checkoutRoot(folder) ?? folder;
}

/** The repo that holds a folder. If there is none, the person is offered one. */
export async function repoAround(home: string, folder: string, assumeYes: boolean): Promise<LocalRepo> {
  const known = owningRepo(home, folder);
  if (known) return known;
  const path = repoRootFor(home, folder);
  const question = `${oneLine(path)} is not a repo yet. Add it, so that sessions can start there from anywhere? [Y/n] `;
  if (assumeYes || (await agrees(question))) return addOrMoveRepo(home, { path });
  throw new Failure('repo_not_found', 'Nothing was started. Run this in a repo, or `farhand repo add PATH` first.');
}
