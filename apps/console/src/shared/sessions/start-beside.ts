import type { Session } from '@farhand/protocol';
import type { UseMutationResult } from '@tanstack/react-query';
import { client } from '../../api/client.ts';
import { startDialog } from './open-start-dialog.ts';
import { useOpenSession } from './use-open-session.ts';

export function useOpenShell({ id }: Session, onOpened?: () => void): UseMutationResult<Session, Error, void> {
  return useOpenSession(() => client.call('POST /v1/sessions', { body: { beside: id, engine: 'shell' } }), onOpened);
}

/** Opens the start dialog for another session in the same folder. */
export function startBeside({ id, repoId, branch, cwd }: Session): void {
  startDialog.set({ repoId, folder: { place: { beside: id }, branch, path: cwd } });
}
