import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, parseCloneUrl, type StartClone } from '@farhand/protocol';
import { findRepo } from '../workspaces/repos.ts';
import { findRoot, requireRoots, rootProblem } from './roots.ts';

const FOLDER_NAME = /^[^-./\p{Cc}][^/\p{Cc}]*$/u;
const MAX_NAME_BYTES = 255;

/** The root that a clone goes into, if it still is one. */
export function requireUsableRoot(home: string, named: string | undefined): string {
  const roots = requireRoots(home);
  if (named === undefined && roots.length > 1)
    throw new Failure('ambiguous', `Say which root to clone into: ${roots.join(', ')}.`);
  const root = named === undefined ? roots[0] : findRoot(home, named);
  const problem = rootProblem(root);
  if (problem) throw new Failure('forbidden', problem);
  return root;
}

export function requireFreePath(home: string, path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new Failure('conflict', `${path} exists already, and was left as it is. Add it, or name another folder.`);
  // The clone would get the commands, modes and shares of that repo.
  if (findRepo(home, path)) {
    const remedy = 'Name another folder, or run `farhand repo rm` on that machine first.';
    throw new Failure('conflict', `${path} is gone, but is still a repo. ${remedy}`);
  }
}

/** Checks a request against the roots, and says what it would clone, and where to. */
export function cloneTarget(home: string, request: StartClone): { url: string; path: string } {
  const { url, folder: usual } = parseCloneUrl(request.url);
  const root = requireUsableRoot(home, request.root);
  const folder = request.folder?.trim().replace(/(.)\/+$/, '$1') || usual;
  if (!FOLDER_NAME.test(folder) || Buffer.byteLength(folder) > MAX_NAME_BYTES)
    throw new Failure(
      'invalid_request',
      'Give the folder a short name with no slash, and no dot or dash at its start.',
    );
  const path = join(root, folder);
  requireFreePath(home, path);
  return { url, path };
}
