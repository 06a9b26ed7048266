import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { listFolder, replaceFile } from '../os/files.ts';
import { type Checkpoint, type CheckpointStore, readJson } from './store.ts';

export const NO_START = 'No checkpoint was taken as this turn started, so its changes cannot be told from others.';
export const NO_END = 'No checkpoint was taken as this turn ended, so its changes cannot be told from later ones.';

/** A turn's two checkpoints, by their ids. It may lack either. */
export interface TurnRecord {
  id: string;
  sessionId: string;
  startedAt: number;
  endedAt: number;
  before?: string;
  after?: string;
}

const folderOf = (store: CheckpointStore): string => join(store.path, 'turns');

export function findTurn(store: CheckpointStore, id: string): TurnRecord | undefined {
  return readJson(join(folderOf(store), `${id}.json`));
}

export function saveTurn(store: CheckpointStore, turn: TurnRecord): void {
  replaceFile(join(folderOf(store), `${turn.id}.json`), JSON.stringify(turn));
}

/** Those that ended after that time, of all sessions in the folder, oldest first. */
export function turnsSince(store: CheckpointStore, time: number): TurnRecord[] {
  return listFolder(folderOf(store))
    .flatMap((file) => (file.endsWith('.json') && readJson<TurnRecord>(join(folderOf(store), file))) || [])
    .filter(({ endedAt }) => endedAt >= time)
    .sort((a, b) => a.startedAt - b.startedAt);
}

export function requireTurn(store: CheckpointStore, id: string): TurnRecord {
  const turn = findTurn(store, id);
  if (turn) return turn;
  throw new Failure(
    'conflict',
    'That turn has no checkpoints on the machine. They may not have been taken, or be too old.',
  );
}

export function checkpointBefore(store: CheckpointStore, { before }: TurnRecord): Promise<Checkpoint> {
  if (!before) throw new Failure('conflict', NO_START);
  return store.require(before);
}

export function checkpointAfter(store: CheckpointStore, { after }: TurnRecord): Promise<Checkpoint> {
  if (!after) throw new Failure('conflict', NO_END);
  return store.require(after);
}
