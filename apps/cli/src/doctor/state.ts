import { statfsSync } from 'node:fs';
import { join } from 'node:path';
import { damagedPostgresFiles } from '@farhand/db/embedded';
import { shortId } from '@farhand/protocol';
import { type RunnerStatus, runnerStatus } from '@farhand/runner';
import { type DamagedFile, DamagedFileFailure, ifPresent, readPairing } from '@farhand/runner/state';
import { linkReport } from '../daemon/link-state.ts';
import { savedAddress, savedSecret, serverPath } from '../server/files.ts';
import { readUpRecord } from '../server/up-record.ts';
import { type Finding, fault, ok, warning } from './finding.ts';

/** Less than a launch writes. */
const MIN_FREE_BYTES = 64 * 1024;

/** Reading a file repairs it, if its backup is whole. */
function damageFoundBy(read: (home: string) => unknown, home: string): DamagedFile[] {
  try {
    read(home);
    return [];
  } catch (error) {
    if (error instanceof DamagedFileFailure) return [error.file];
    throw error;
  }
}

function damagedFiles(home: string, status: RunnerStatus): Finding[] {
  const files: RunnerStatus['damaged'] = [
    ...[readPairing, readUpRecord, savedSecret].flatMap((read) => damageFoundBy(read, home)),
    ...(['public-url', 'preview-url'] as const).flatMap((flag) => damageFoundBy(() => savedAddress(home, flag), home)),
    ...damagedPostgresFiles(serverPath(home, 'postgres')),
    ...status.damaged,
  ];
  // A session's damaged file has already ended that session and can do no more harm, so it is only a warning.
  return files.map(({ path, remedy, sessionId }) =>
    (sessionId ? warning : fault)('files', `${path} is damaged.`, remedy),
  );
}

function fullDisk(home: string): Finding[] {
  const disk = ifPresent(() => statfsSync(join(home, 'runner')));
  if (!disk || disk.blocks === 0 || disk.bavail * disk.bsize >= MIN_FREE_BYTES) return [];
  return [fault('disk', `The disk that holds ${home} is full, so new work is refused.`, 'Make room on it.')];
}

function unknownSessions(home: string, { sessions }: RunnerStatus): Finding[] {
  const unknown = linkReport(home)?.unknownSessions ?? [];
  const ids = sessions.filter(({ id }) => unknown.includes(id)).map(({ id }) => shortId(id));
  return ids.map((id) =>
    warning(
      'sessions',
      `The server does not know ${id}, as after a restore from an older backup or a new pairing.`,
      `Finish it here with \`farhand attach ${id}\`.`,
    ),
  );
}

/** What is wrong with the home itself. It needs no daemon and no server. */
export function stateProblems(home: string, status: RunnerStatus): Finding[] {
  return [...fullDisk(home), ...damagedFiles(home, status), ...unknownSessions(home, status)];
}

export async function checkState(home: string): Promise<Finding[]> {
  const problems = stateProblems(home, await runnerStatus(home));
  return problems.length > 0 ? problems : [ok('files', `Those in ${home} are whole.`)];
}
