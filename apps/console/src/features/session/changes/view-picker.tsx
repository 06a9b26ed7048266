import { describePrompt, type Turn } from '@farhand/protocol';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../../../lib/counted.ts';
import { Button } from '../../../ui/button.tsx';
import { Select } from '../../../ui/form.tsx';
import { type Undo, undoSince, undoTurn } from './undo/undos.ts';
import { type ChangesView, turnOf } from './views.ts';

const hasChanges = ({ changes }: Turn): boolean => Boolean(changes?.totals?.files);
const canBeUndone = (turn: Turn): boolean => turn.changes?.totals?.files !== 0;

function turnWords(turn: Turn, number: number): string {
  const { changes, undone } = turn;
  const files = changes?.totals ? ` (${counted(changes.totals.files, 'file')})` : '';
  return `Turn ${number}${undone ? ', undone' : ''}: ${describePrompt(turn)}${files}`;
}

type Props = {
  view: ChangesView;
  turns: Turn[];
  /** How many files are not committed. */
  uncommitted: number | undefined;
  onView(view: ChangesView): void;
  /** Absent where there is nothing that this person could undo. */
  onUndo?(undo: Undo): void;
};

/** Chooses among all the changes, the uncommitted ones, and each turn that changed a file. */
export function ViewPicker({ view, turns, uncommitted, onView, onUndo }: Props): ReactNode {
  const turn = turnOf(view);
  const options = turns
    .flatMap((each, index) => (hasChanges(each) || each.id === turn ? [[each.id, turnWords(each, index + 1)]] : []))
    .reverse();
  const at = turns.findIndex(({ id }) => id === turn);
  if (turn && at < 0) options.push([turn, 'One turn']);
  // Nothing is known of a turn that is not listed, so its dialog has to say what an undo would do.
  const since = at < 0 ? [true] : turns.slice(at).map(canBeUndone);
  return (
    <div className="view-picker">
      <Button look="quiet" aria-pressed={view === 'all'} onClick={() => onView('all')}>
        All
      </Button>
      <Button look="quiet" aria-pressed={view === 'uncommitted'} onClick={() => onView('uncommitted')}>
        Uncommitted {Boolean(uncommitted) && <small>{uncommitted?.toLocaleString()}</small>}
      </Button>
      {options.length > 0 && (
        <Select
          bare
          label="Turn"
          value={turn ?? ''}
          options={Object.fromEntries([['', 'Choose a turn'], ...options])}
          onChange={({ target }) => onView(target.value || 'all')}
        />
      )}
      {turn && onUndo && since.includes(true) && (
        <div className="turn-undo">
          {since[0] && (
            <Button icon={Undo2} onClick={() => onUndo(undoTurn(turn))}>
              Undo this turn
            </Button>
          )}
          <Button onClick={() => onUndo(undoSince(turn))}>Undo all since this turn</Button>
        </div>
      )}
    </div>
  );
}
