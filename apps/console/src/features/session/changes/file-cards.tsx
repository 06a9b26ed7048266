import type { ChangedFile } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../lib/counted.ts';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/callout.tsx';
import { UnplacedComments } from './comments/unplaced-comments.tsx';
import { FileCard } from './file-card.tsx';
import { FileFrame } from './file-frame.tsx';
import { whyNoLines } from './file-summary.tsx';
import type { Review } from './review.ts';
import { useDiff } from './use-diff.ts';

/** Files after this many changed lines start closed, so that a large change opens at once. */
const OPEN_LINES = 2000;
const FILES_AT_A_TIME = 100;

/** Whether a path is this file, or is in this folder. */
export const covers = (file: ChangedFile, path: string): boolean =>
  file.omitted === 'folder' ? path.startsWith(file.path) : path === file.path;

/** A folder that stands for very many files, which are listed when it is opened. */
function FolderCard({ folder, review }: { folder: ChangedFile; review: Review }): ReactNode {
  const [open, setOpen] = useState(false);
  const [room, setRoom] = useState(FILES_AT_A_TIME);
  const { data, error } = useDiff(review.sessionId, review.view, folder.path, open);
  const all = (open && data?.files) || [];
  const files = all.slice(0, room);
  const left = all.length - files.length;
  const unplaced = review.comments.filter(
    ({ path }) => covers(folder, path) && !files.some((file) => covers(file, path)),
  );
  return (
    <FileFrame file={folder} review={review} open={open} onToggle={() => setOpen(!open)}>
      <div className="file-note">
        {whyNoLines(folder)}
        <Button onClick={() => setOpen(!open)}>{open ? 'Hide its files' : 'List its files'}</Button>
        {open && !data && !error && <span role="status">Loading…</span>}
        {open && <ErrorNote error={error} />}
      </div>
      {files.length > 0 && (
        <div className="folder-files">
          <FileCards files={files} review={review} openLines={0} />
        </div>
      )}
      {open && data && left + data.unlisted > 0 && (
        <div className="file-note">
          Not listed: {counted(left + data.unlisted, 'more file')}.
          {left > 0 && <Button onClick={() => setRoom(room + FILES_AT_A_TIME)}>Show more</Button>}
        </div>
      )}
      <UnplacedComments unplaced={unplaced} store={review.store} outdated={false} />
    </FileFrame>
  );
}

type Props = { files: ChangedFile[]; review: Review; openLines?: number };

export function FileCards({ files, review, openLines = OPEN_LINES }: Props): ReactNode {
  let linesAbove = 0;
  return files.map((file) => {
    if (file.omitted === 'folder') return <FolderCard key={file.path} folder={file} review={review} />;
    const startsOpen = linesAbove < openLines;
    if (!file.omitted) linesAbove += file.additions + file.deletions;
    return <FileCard key={file.path} listed={file} startsOpen={startsOpen} review={review} />;
  });
}
