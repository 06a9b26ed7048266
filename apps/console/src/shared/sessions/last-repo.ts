import { windowIdentity } from '../../api/window-identity.ts';
import { readSaved, save } from '../../lib/storage.ts';

function key(): string {
  const { user, org } = windowIdentity();
  return `last-repo:${user}:${org}`;
}

/** The repo in which this person last opened a session, in this org. */
export function lastRepoId(): string {
  return readSaved('localStorage', key(), '');
}

export function saveLastRepo(repoId: string): void {
  save('localStorage', key(), repoId);
}
