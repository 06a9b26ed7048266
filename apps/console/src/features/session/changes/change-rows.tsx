import './change-rows.css';
import type { EventData } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { FileDiff, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../lib/counted.ts';
import { Button } from '../../../ui/button.tsx';
import { lazyComponent } from '../../../ui/lazy-component.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { LineCounts, StatusMark } from './file-summary.tsx';
import { type Undo, undoTurn } from './undo/undos.ts';

const UndoDialog = lazyComponent(async () => (await import('./undo/undo-dialog.tsx')).UndoDialog);

export const FILES_SHOWN = 5;

type UndoProps = { sessionId: string; undo: Undo; mayDrive: boolean };

/** It stays beside a mark, since only the machine knows whether there is something left to do. */
export function UndoButton({ sessionId, undo, mayDrive }: UndoProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      {mayDrive && (
        <Button look="quiet" icon={Undo2} aria-label={undo.title} onClick={() => setOpen(true)}>
          {undo.action}
        </Button>
      )}
      {isOpen && <UndoDialog sessionId={sessionId} undo={undo} onClose={() => setOpen(false)} />}
    </>
  );
}

export function Rest({ count }: { count: number }): ReactNode {
  return count > 0 && <li className="hint">And {counted(count, 'more file')}</li>;
}

type Props = { changes: EventData<'turn.changes'>; sessionId: string; mayDrive: boolean; undoneTurns?: string[] };

/** The files that a turn changed, or why that is not known. */
export function TurnChangesRow({ changes, sessionId, mayDrive, undoneTurns }: Props): ReactNode {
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
  const isUndone = undoneTurns?.includes(turnId);
  return (
    <figure className="change-row" aria-label="Changes of this turn" data-undone={isUndone || undefined}>
      <div>
        <Link className="link" to="." search={(search) => ({ ...search, changes: turnId })}>
          <FileDiff /> {counted(totals.files, 'file')} changed
        </Link>
        <LineCounts files={[totals]} />
        {isUndone && <span className="change-mark">Undone</span>}
        <UndoButton sessionId={sessionId} undo={undoTurn(turnId)} mayDrive={mayDrive} />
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
