import './changes.css';
import type { Diff, Session } from '@farhand/protocol';
import { FileDiff, FolderX } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { failedWith } from '../../../api/client.ts';
import { counted } from '../../../lib/counted.ts';
import { abilitiesOf } from '../../../shared/sessions/abilities.ts';
import { Age } from '../../../ui/age.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Empty, Pending } from '../../../ui/empty.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { ChangesBar } from './changes-bar.tsx';
import { FileCard } from './file-card.tsx';
import { cardId, FileList } from './file-list.tsx';
import { SendComments } from './send-comments.tsx';
import { UnplacedComments } from './unplaced-comments.tsx';
import { useComments } from './use-comments.ts';
import { useDiff } from './use-diff.ts';

/** Files after this many changed lines start closed, so that a large change opens at once. */
const OPEN_LINES = 2000;
/** An agent's edits come in bursts. */
const SETTLE_MS = 500;

function Caveats({ diff }: { diff: Diff }): ReactNode {
  const caveats = [
    diff.otherSessions > 0 &&
      `This folder is shared with ${counted(diff.otherSessions, 'other live session')}, whose changes show here too.`,
    diff.startUnknown && 'The machine no longer knows where this session started, so only uncommitted changes show.',
    diff.unlisted > 0 && `Not listed: ${counted(diff.unlisted, 'more file')}. Add generated folders to .gitignore.`,
  ].filter(Boolean);
  return caveats.length > 0 && <Callout tone="warn">{caveats.join(' ')}</Callout>;
}

function Unavailable({ error }: { error: Error | null }): ReactNode {
  if (!error || !failedWith(error, 'conflict')) return <Pending error={error} />;
  const [ours = '', ...theirs] = error.message.split(' Git said:\n');
  return (
    <Empty icon={FolderX} title="No changes to show">
      <p className="text">
        <Prose>{ours}</Prose>
      </p>
      <pre className="text hint">{theirs}</pre>
    </Empty>
  );
}

/** `lastEdit` moves when the agent may have changed a file. */
type Props = { session: Session; lastEdit: number | undefined; onSend(message: string): void };

export function ChangesPane({ session, lastEdit, onSend }: Props): ReactNode {
  const { data: diff, error, dataUpdatedAt, refetch } = useDiff(session.id);
  const [comments, all] = useComments(session.id);

  // Prose is never typed into a shell.
  const mayComment = session.agent && abilitiesOf(session).mayMessage;

  useEffect(() => {
    if (!lastEdit) return;
    const timer = setTimeout(() => refetch({ cancelRefetch: false }), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [lastEdit, refetch]);

  const files = diff?.files ?? [];
  const unplaced = all.filter((comment) => !files.some(({ path }) => path === comment.path));
  let linesAbove = 0;
  const cards = files.map((file) => {
    const startsOpen = linesAbove < OPEN_LINES;
    if (!file.omitted) linesAbove += file.additions + file.deletions;
    const own = all.filter(({ path }) => path === file.path);
    const shared = { sessionId: session.id, comments, mayComment };
    return (
      <FileCard key={file.path} id={cardId(file.path)} listed={file} startsOpen={startsOpen} own={own} {...shared} />
    );
  });

  return (
    <div className="pane changes-pane">
      {diff && <ChangesBar session={session} diff={diff} />}
      {diff && error && (
        <div className="changes-notes">
          <Callout tone="warn">
            <p>
              These changes are from <Age at={dataUpdatedAt} />. <Prose>{error.message}</Prose>
            </p>
          </Callout>
        </div>
      )}
      <div className="changes-body">
        {files.length > 1 && <FileList files={files} />}
        <div className="file-cards">
          {diff ? <Caveats diff={diff} /> : <Unavailable error={error} />}
          {diff && files.length === 0 && (
            <Empty icon={FileDiff} title="No changes yet">
              <p>Files that are added, edited or removed in this session's folder will show here.</p>
            </Empty>
          )}
          {cards}
          {(diff || error) && <UnplacedComments unplaced={unplaced} comments={comments} />}
        </div>
      </div>
      {session.access === 'drive' && (all.length > 0 || (mayComment && files.length > 0)) && (
        <SendComments session={session} files={files} comments={comments} onSend={onSend} />
      )}
    </div>
  );
}
