import type { ChangedFile } from '@farhand/protocol';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from '../../../ui/button.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { FileNotes, LineCounts, StatusMark, whyNoLines } from './file-summary.tsx';
import { Patch } from './patch.tsx';
import { patchLines } from './patch-lines.ts';

/** `isNew` is for a file that has changed since the dialog opened. */
type Props = { file: ChangedFile; isNew: boolean; ticked: boolean; onTick(ticked: boolean): void };

/** A row of the commit dialog, which opens into what would be committed. */
export function CommitFile({ file, isNew, ticked, onTick }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const lines = open ? patchLines(file.patch) : [];
  return (
    <>
      <div className="commit-file">
        <label>
          <input
            type="checkbox"
            aria-label={file.path}
            checked={ticked}
            onChange={({ target }) => onTick(target.checked)}
          />
          <StatusMark status={file.status} />
          <span>
            <code>
              {file.oldPath && `${file.oldPath} → `}
              {file.path}
            </code>
            <FileNotes file={file} />
            {file.conflict && <small className="hint">Ticking it takes the file as it is now.</small>}
            {file.submoduleBehind && (
              <small className="hint">
                Ticking it takes back its newer commits. <code>git submodule update</code> brings them in.
              </small>
            )}
            {isNew && <small data-tone="warn">Changed just now</small>}
          </span>
          <LineCounts files={[file]} />
        </label>
        <IconButton
          label={`Diff of ${file.path}`}
          icon={open ? ChevronDown : ChevronRight}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        />
      </div>
      {lines.length > 0 && <Patch path={file.path} lines={lines} />}
      {open && lines.length === 0 && (
        <div className="file-note">
          <span>
            <Prose>{whyNoLines(file)}</Prose>
          </span>
        </div>
      )}
    </>
  );
}
