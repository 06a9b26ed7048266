import type { ChangedFile } from '@farhand/protocol';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/callout.tsx';
import { type Comment, lineOf } from './comments.ts';
import { FileNotes, LineCounts, StatusMark, whyNoLines } from './file-summary.tsx';
import { Patch } from './patch.tsx';
import { patchLines } from './patch-lines.ts';
import { UnplacedComments } from './unplaced-comments.tsx';
import type { Comments } from './use-comments.ts';
import { useDiff } from './use-diff.ts';

/** Drawn at first, and added by each Show more. */
const LINES_AT_A_TIME = 1000;

type Props = {
  id: string;
  sessionId: string;
  listed: ChangedFile;
  startsOpen: boolean;
  comments: Comments;
  mayComment: boolean;
  own: Comment[];
};

export function FileCard({ id, sessionId, listed, startsOpen, comments, mayComment, own }: Props): ReactNode {
  const [open, setOpen] = useState(startsOpen || own.length > 0);
  const [unfolded, setUnfolded] = useState(own.length > 0);
  const [room, setRoom] = useState(LINES_AT_A_TIME);
  const whole = useDiff(sessionId, listed.path, open && unfolded && listed.omitted === 'folded');
  const file = (listed.omitted === 'folded' && whole.data?.files[0]) || listed;
  const all = useMemo(() => (open ? patchLines(file.patch) : []), [open, file.patch]);
  const lines = all.slice(0, room);

  return (
    <section id={id} className="file-card" aria-label={file.path}>
      <h2>
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? <ChevronDown /> : <ChevronRight />}
          <StatusMark status={file.status} />
          <code>
            {file.oldPath && <span className="old-path">{file.oldPath} → </span>}
            {file.path}
          </code>
          {!file.uncommitted && file.omitted !== 'checkout' && <span className="hint">Committed</span>}
          <FileNotes file={file} />
          <LineCounts files={[file]} />
        </button>
      </h2>
      {open && <Patch path={file.path} lines={lines} comments={mayComment ? comments : undefined} own={own} />}
      {open && lines.length === 0 && (
        <div className="file-note">
          {whyNoLines(file)}
          {file.omitted === 'folded' && (
            <Button disabled={whole.isFetching} onClick={() => (unfolded ? whole.refetch() : setUnfolded(true))}>
              Show the diff
            </Button>
          )}
          <ErrorNote error={whole.error} />
        </div>
      )}
      {all.length > room && (
        <div className="file-note">
          {(all.length - room).toLocaleString()} lines are left.
          <Button onClick={() => setRoom(room + LINES_AT_A_TIME)}>Show more</Button>
        </div>
      )}
      <UnplacedComments
        unplaced={own.filter((comment) => !mayComment || !lineOf(comment, lines))}
        comments={comments}
      />
    </section>
  );
}
