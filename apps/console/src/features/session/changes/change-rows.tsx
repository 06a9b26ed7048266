import './change-rows.css';
import type { EventData } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { FileDiff, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../lib/counted.ts';
import { Age } from '../../../ui/age.tsx';
import { Button } from '../../../ui/button.tsx';
import { lazyComponent } from '../../../ui/lazy-component.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { LineCounts, StatusMark } from './file-summary.tsx';
import { reverse, type Undo, undoTurn } from './undo/undos.ts';

const UndoDialog = lazyComponent(async () => (await import('./undo/undo-dialog.tsx')).UndoDialog);

const FILES_SHOWN = 5;
const RESTORES: Record<EventData<'files.restored'>['target'], string> = {
  turn: 'undid a turn',
  beforeTurn: 'undid all since a turn',
  checkpoint: 'reversed an undo',
  scope: 'discarded changes',
};

type RowProps = { sessionId: string; mayDrive: boolean };

function UndoButton({ sessionId, undo }: { sessionId: string; undo: Undo }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button look="quiet" icon={Undo2} aria-label={undo.title} onClick={() => setOpen(true)}>
        {undo.action}
      </Button>
      {open && <UndoDialog sessionId={sessionId} undo={undo} onClose={() => setOpen(false)} />}
    </>
  );
}

function Rest({ count }: { count: number }): ReactNode {
  return count > 0 && <li className="hint">And {counted(count, 'more file')}</li>;
}

/** The files that a turn changed, or why that is not known. */
export function TurnChangesRow({
  changes,
  sessionId,
  mayDrive,
}: RowProps & { changes: EventData<'turn.changes'> }): ReactNode {
  const { turnId, totals, missing } = changes;
  if (!totals) {
    return (
      <p className="hint text">
        <Prose>{missing ?? 'This turn has no checkpoint.'}</Prose>
      </p>
    );
  }
  const files = changes.files.slice(0, FILES_SHOWN);
  // A folder stands for files that are not counted one by one.
  const hasFolder = files.some(({ path }) => path.endsWith('/'));
  return (
    <figure className="change-row" aria-label="Changes of this turn">
      <div>
        <Link className="link" to="." search={(search) => ({ ...search, changes: turnId })}>
          <FileDiff /> {counted(totals.files, 'file')} changed
        </Link>
        <LineCounts files={[totals]} />
        {mayDrive && <UndoButton sessionId={sessionId} undo={undoTurn(turnId)} />}
      </div>
      <ul>
        {files.map((file) => (
          <li key={file.path}>
            <StatusMark status={file.status} />
            <code>{file.path}</code>
            <LineCounts files={[file]} />
          </li>
        ))}
        {hasFolder ? (
          changes.files.length > files.length && <li className="hint">And more</li>
        ) : (
          <Rest count={totals.files - files.length} />
        )}
      </ul>
    </figure>
  );
}

type RestoredProps = RowProps & { restored: EventData<'files.restored'>; at: string };

export function FilesRestoredRow({ restored, at, sessionId, mayDrive }: RestoredProps): ReactNode {
  const { by, target, count, undo } = restored;
  const paths = restored.paths.slice(0, FILES_SHOWN);
  return (
    <figure className="change-row" aria-label="Files put back">
      <div>
        <p className="text">
          <strong>{by.name}</strong> {RESTORES[target] ?? 'put files back'}{' '}
          <span className="hint">
            {counted(count, 'file')} · <Age at={at} />
          </span>
        </p>
        {mayDrive && count > 0 && <UndoButton sessionId={sessionId} undo={reverse(undo)} />}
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
