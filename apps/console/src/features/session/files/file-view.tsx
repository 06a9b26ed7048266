import { type FileText, MAX_FILE_TEXT_BYTES, type Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Binary, Code, File, FileDown, Image, RotateCw } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { watched } from '../../../api/watched.ts';
import { counted } from '../../../lib/counted.ts';
import { Picture } from '../../../shared/pictures/picture.tsx';
import { Button, IconButton } from '../../../ui/button.tsx';
import { Callout, ErrorNote } from '../../../ui/callout.tsx';
import { Empty } from '../../../ui/empty.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { download } from './download.ts';
import { fileUrl } from './file-link.tsx';
import { FolderView } from './folder-view.tsx';
import { PathBar } from './path-bar.tsx';
import { sizeWords } from './size-words.ts';
import { Source } from './source.tsx';
import { isFinal, Outdated, Unavailable } from './unavailable.tsx';

/** A longer text is read again only after an agent's edit, or when asked. */
const MAX_WATCHED_CHARACTERS = 100_000;

function Text({ file, text, line }: { file: FileText; text: string; line?: number }): ReactNode {
  const lines = useMemo(() => text.replace(/\n$/, '').split('\n'), [text]);
  if (text === '' && !file.truncated) {
    return (
      <Empty icon={File} title="This file is empty">
        <p>What is written to it will show here.</p>
      </Empty>
    );
  }
  const isPastEnd = line !== undefined && line > lines.length;
  const why = file.size > MAX_FILE_TEXT_BYTES ? 'This file is too large to show whole' : 'This file goes on';
  const notes = [
    file.truncated && `${why}. It is cut off at line ${lines.length.toLocaleString()}. Download it for the rest.`,
    isPastEnd && !file.truncated && `There is no line ${line}. The file has ${counted(lines.length, 'line')} now.`,
  ].filter(Boolean);
  return (
    <>
      {notes.length > 0 && <Callout tone="warn">{notes.join(' ')}</Callout>}
      <Source path={file.path} lines={lines} line={line} />
    </>
  );
}

function NoText(): ReactNode {
  return (
    <Empty icon={Binary} title="This file is not text">
      <p>Download it to open it in another program.</p>
    </Empty>
  );
}

export function FileView({ session, path, line }: { session: Session; path: string; line?: number }): ReactNode {
  const { id } = session;
  const query = useQuery({
    queryKey: ['files', id, 'text', path],
    queryFn: watched((api) => api.call('GET /v1/sessions/{id}/file/text', { id, query: { path } }), {
      isFinal: ({ text }: FileText) => (text?.length ?? 0) > MAX_WATCHED_CHARACTERS,
    }),
    gcTime: 0,
  });
  const saving = useAction({ mutationFn: download });
  const [wantsSource, setWantsSource] = useState(line !== undefined);
  const file = isFinal(query.error) ? undefined : query.data;
  if (file?.kind === 'folder') return <FolderView session={session} path={path} />;

  // A later read shows that the cause has passed.
  const saveError = query.dataUpdatedAt < saving.submittedAt && saving.error;
  const hasBoth = file?.kind === 'picture' && file.text !== null;
  function body(file: FileText): ReactNode {
    if (file.kind !== 'picture' || (hasBoth && wantsSource))
      return file.text === null ? <NoText /> : <Text file={file} text={file.text} line={line} />;
    return (
      <div className="file-picture">
        <Picture src={fileUrl(id, file.path, file.version)} alt={file.path} />
      </div>
    );
  }

  return (
    <>
      <PathBar session={session} path={file?.path ?? path}>
        {file && <small className="hint entry-size">{sizeWords(file.size)}</small>}
        {hasBoth && (
          <IconButton
            label={wantsSource ? 'Show the picture' : 'Show the source'}
            icon={wantsSource ? Image : Code}
            onClick={() => setWantsSource(!wantsSource)}
          />
        )}
        <IconButton label="Read again" icon={RotateCw} onClick={() => query.refetch()} />
        {file && (
          <Button icon={FileDown} aria-label="Download" onClick={() => saving.mutate(fileUrl(id, file.path))}>
            <span className="wide-only">Download</span>
          </Button>
        )}
      </PathBar>
      {file && (saveError ? <ErrorNote error={saveError} /> : <Outdated {...query} />)}
      {file ? body(file) : <Unavailable error={query.error} />}
    </>
  );
}
