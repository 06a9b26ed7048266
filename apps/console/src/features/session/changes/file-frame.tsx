import type { ChangedFile } from '@farhand/protocol';
import { ChevronDown, ChevronRight, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../../../ui/button.tsx';
import { cardId } from './file-list.tsx';
import { FileNotes, LineCounts, StatusMark } from './file-summary.tsx';
import type { Review } from './review.ts';
import { discard } from './undo/undos.ts';
import { turnOf } from './views.ts';

type Props = { file: ChangedFile; review: Review; open: boolean; onToggle(): void; children: ReactNode };

/** The card of a file or a folder, and its heading. */
export function FileFrame({ file, review: { view, onUndo }, open, onToggle, children }: Props): ReactNode {
  const isCheckout = file.omitted === 'checkout';
  return (
    <section id={cardId(file.path)} className="file-card" aria-label={file.path}>
      <header>
        <h2>
          <button type="button" aria-expanded={open} onClick={onToggle}>
            {open ? <ChevronDown /> : <ChevronRight />}
            <StatusMark status={file.status} />
            <code>
              {file.oldPath && <span className="old-path">{file.oldPath} → </span>}
              {file.path}
            </code>
            {!file.uncommitted && !isCheckout && file.omitted !== 'staged' && !turnOf(view) && (
              <span className="hint">Committed</span>
            )}
            <FileNotes file={file} />
            <LineCounts files={[file]} />
          </button>
        </h2>
        {onUndo && !isCheckout && file.omitted !== 'undone' && file.omitted !== 'staged' && (
          <IconButton
            label={`Discard the changes to ${file.path}`}
            icon={Undo2}
            onClick={() => onUndo(discard(view, file))}
          />
        )}
      </header>
      {children}
    </section>
  );
}
