import type { Turn } from '@farhand/protocol';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../../../lib/counted.ts';
import { Button } from '../../../ui/button.tsx';
import { Select } from '../../../ui/form.tsx';
import { type Undo, undoSince, undoTurn } from './undo/undos.ts';
import { type ChangesView, turnOf } from './views.ts';

const PROMPT_CHARACTERS = 60;

function turnWords({ prompt, changes }: Turn, number: number): string {
  const words = prompt?.trim().replace(/\s+/g, ' ') || 'Begun by the agent';
  const short = words.length > PROMPT_CHARACTERS ? `${words.slice(0, PROMPT_CHARACTERS)}…` : words;
  return `Turn ${number}: ${short}${changes?.totals ? ` (${counted(changes.totals.files, 'file')})` : ''}`;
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
    .flatMap((each, index) =>
      each.changes?.totals?.files || each.id === turn ? [[each.id, turnWords(each, index + 1)]] : [],
    )
    .reverse();
  if (turn && !turns.some(({ id }) => id === turn)) options.push([turn, 'One turn']);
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
      {turn && onUndo && (
        <div className="turn-undo">
          <Button icon={Undo2} onClick={() => onUndo(undoTurn(turn))}>
            Undo this turn
          </Button>
          <Button onClick={() => onUndo(undoSince(turn))}>Undo all since this turn</Button>
        </div>
      )}
    </div>
  );
}
