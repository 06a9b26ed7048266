import { describePrompt } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { counted } from '../../../lib/counted.ts';
import type { EventOf, Row } from '../../../shared/timeline/rows.ts';
import { Age } from '../../../ui/age.tsx';
import { FILES_SHOWN, Rest, UndoButton } from './change-rows.tsx';
import { reverse } from './undo/undos.ts';
import { useTurns } from './use-turns.ts';

type Restore = EventOf<'files.restored'>;

function deedOf({ data }: Restore, { first, isReversal }: Required<Row>['restore'], turn: string): string {
  const { target, partial } = first.data;
  const isDiscard = partial || target === 'scope';
  if (target === 'checkpoint') return 'reversed an undo';
  const turns = target === 'beforeTurn' ? `all since ${turn}` : turn;
  const what = isDiscard ? `changes${target === 'scope' ? '' : ` of ${turn}`}` : turns;
  if (isReversal) return `reversed ${data.partial ? 'part of ' : ''}the ${isDiscard ? 'discard' : 'undo'} of ${what}`;
  return `${isDiscard ? 'discarded' : 'undid'} ${what}${data === first.data ? '' : ' again'}`;
}

type Props = {
  row: Row;
  event: Restore;
  sessionId: string;
  workspaceId: string;
  mayDrive: boolean;
  lastRestore?: number;
};

/** An undo, a discard, or the reversal of one. */
export function FilesRestoredRow({ row, event, sessionId, workspaceId, mayDrive, lastRestore }: Props): ReactNode {
  const { by, count, undo, elsewhere } = event.data;
  const { restore = { first: event, isReversal: false }, fate } = row;
  const { target, targetId } = restore.first.data;
  const turns = useTurns({ id: sessionId, workspaceId }, lastRestore, target === 'turn' || target === 'beforeTurn');
  const at = turns.findIndex(({ id }) => id === targetId);
  const turn = turns[at];
  const paths = event.data.paths.slice(0, FILES_SHOWN);
  return (
    <figure className="change-row" aria-label="Files put back">
      <div>
        <p className="text">
          <strong>{by.name}</strong> {deedOf(event, restore, turn ? `turn ${at + 1}` : 'a turn')}
          {turn && (
            <>
              : <bdi>“{describePrompt(turn)}”</bdi>
            </>
          )}{' '}
          <span className="hint">
            {counted(count, 'file')} · <Age at={event.at} />
            {elsewhere && ' · from another session'}
          </span>{' '}
          {fate && <span className="change-mark">Reversed</span>}
        </p>
        <UndoButton sessionId={sessionId} undo={reverse(undo)} mayDrive={mayDrive} />
      </div>
      <ul>
        {paths.map((path) => (
          <li key={path}>
            <code>{path}</code>
          </li>
        ))}
        <Rest count={count - paths.length} />
      </ul>
    </figure>
  );
}
