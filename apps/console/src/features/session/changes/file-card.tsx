import type { ChangedFile } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/callout.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { ChangedPicture } from './changed-picture.tsx';
import { UnplacedComments } from './comments/unplaced-comments.tsx';
import { FileFrame } from './file-frame.tsx';
import { endingWords, whyNoLines } from './file-summary.tsx';
import { Patch } from './patch.tsx';
import { onlyEndingsDiffer } from './patch-lines.ts';
import type { Review } from './review.ts';
import { useDiff } from './use-diff.ts';
import { useFileLines } from './use-file-lines.ts';

/** Drawn at first, and added by each Show more. */
const LINES_AT_A_TIME = 1000;

type Props = { listed: ChangedFile; startsOpen: boolean; review: Review };

export function FileCard({ listed, startsOpen, review }: Props): ReactNode {
  const { sessionId, view, store, mayComment } = review;
  const own = review.comments.filter(({ path }) => path === listed.path);
  const [chosen, setOpen] = useState<boolean>();
  // Comments come from the server in their own time, and open their file when they do.
  const [wantsLines, setWantsLines] = useState(false);
  if (own.length > 0 && !wantsLines) setWantsLines(true);
  const [startedOpen] = useState(startsOpen);
  const open = chosen ?? (startedOpen || wantsLines);
  const [room, setRoom] = useState(LINES_AT_A_TIME);

  const isFolded = listed.omitted === 'folded';
  const unfolded = useDiff(sessionId, view, listed.path, open && wantsLines && isFolded);
  const file = (isFolded && unfolded.data?.files.find(({ path }) => path === listed.path)) || listed;
  const { known, shown, placed, isIncomplete, problem, reveal } = useFileLines(file, own, open, review);
  const onlyEndings = Boolean(file.lineEndings) && known.length > 0 && onlyEndingsDiffer(known);
  const lines = onlyEndings && !wantsLines ? [] : shown.slice(0, room);
  const outOfSight = [...placed].flatMap(([line, comments]) => (line && !lines.includes(line) ? comments : []));

  return (
    <FileFrame file={file} review={review} open={open} onToggle={() => setOpen(!open)}>
      {open && file.picture && <ChangedPicture file={file} review={review} />}
      {open && file.lineEndings && (
        <div className="file-note">
          {endingWords(file)} {onlyEndings && 'Nothing else did.'}
          {onlyEndings && !wantsLines && <Button onClick={() => setWantsLines(true)}>Show the lines</Button>}
        </div>
      )}
      {open && (
        <Patch
          path={file.path}
          lines={lines}
          comments={{ store, placed, known, mayAdd: mayComment }}
          showsEndings={Boolean(file.lineEndings)}
          onReveal={reveal}
        />
      )}
      {open && shown.length === 0 && (!file.picture || file.omitted === 'folded') && (
        <div className="file-note">
          <span>
            <Prose>{whyNoLines(file)}</Prose>
          </span>
          {file.omitted === 'folded' && (
            <Button
              disabled={unfolded.isFetching}
              onClick={() => (wantsLines ? unfolded.refetch() : setWantsLines(true))}
            >
              Show the diff
            </Button>
          )}
          <ErrorNote error={unfolded.error} />
        </div>
      )}
      {open && problem && (
        <p className="file-note" role="alert">
          {problem}
        </p>
      )}
      {lines.length > 0 && shown.length > room && (
        <div className="file-note">
          {(shown.length - room).toLocaleString()} lines are left.
          <Button onClick={() => setRoom(room + LINES_AT_A_TIME)}>Show more</Button>
        </div>
      )}
      <UnplacedComments unplaced={outOfSight} store={store} outdated={false} />
      <UnplacedComments
        unplaced={placed.get(undefined) ?? []}
        store={store}
        outdated={view === 'all' && known.length > 0 && !isIncomplete}
      />
    </FileFrame>
  );
}
