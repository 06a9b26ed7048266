import type { FoundFiles } from '@farhand/protocol';
import { keepPreviousData, type UseQueryOptions, useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { File, Search, SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { client } from '../../../api/client.ts';
import { queryClient, READ_ONCE } from '../../../api/query-client.ts';
import { Empty, Pending } from '../../../ui/empty.tsx';
import { isSubmitKey } from '../../../ui/keys.ts';
import { FileLink, toFile } from './file-link.tsx';
import { splitLine } from './written-path.ts';

const TYPING_PAUSE_MS = 120;
const MAX_NAME_LENGTH = 300;

function findQuery(id: string, name: string): UseQueryOptions<FoundFiles> {
  const queryFn = (): Promise<FoundFiles> => client.call('GET /v1/sessions/{id}/files/find', { id, query: { name } });
  return { queryKey: ['files', id, 'find', name], queryFn, ...READ_ONCE };
}

type ResultsProps = { sessionId: string; name: string; line: number | undefined; onOpen(): void };

function Results({ sessionId, name, line, onOpen }: ResultsProps): ReactNode {
  const [asked, setAsked] = useState(name);
  useEffect(() => {
    const timer = setTimeout(setAsked, TYPING_PAUSE_MS, name);
    return () => clearTimeout(timer);
  }, [name]);
  const { data, error } = useQuery({ ...findQuery(sessionId, asked), placeholderData: keepPreviousData });

  if (!data) return <Pending error={error} />;
  if (data.items.length === 0) {
    return (
      <Empty icon={SearchX} title="No file matches">
        <p>For a file that git ignores, type its whole path or browse to it.</p>
      </Empty>
    );
  }
  return (
    <div className="scroll">
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: Enter on a link is a click */}
      <ul className="entries" aria-label="Files found" onClick={onOpen}>
        {data.items.map(({ path }) => {
          const slash = path.lastIndexOf('/');
          return (
            <li key={path}>
              <FileLink path={path} line={line} title={path}>
                <File />
                <span className="clip">{path.slice(slash + 1)}</span>
                <small className="hint clip">{path.slice(0, Math.max(0, slash))}</small>
              </FileLink>
            </li>
          );
        })}
      </ul>
      {data.more && <p className="hint entries-note">There are more. Type more of the name.</p>}
    </div>
  );
}

type Props = { sessionId: string; openPath: string; children: ReactNode };

/** While a name is typed, what matches it stands in place of `children`. A line alone, as `:12`, is in the open file. */
export function FindFile({ sessionId, openPath, children }: Props): ReactNode {
  const [typed, setTyped] = useState('');
  const navigate = useNavigate();
  const { path: name, line } = splitLine(typed.trim().replace(/:$/, ''));
  const isFinding = name !== '';

  async function openBest(input: HTMLInputElement): Promise<void> {
    const asked = input.value;
    // The list says why, if this fails.
    const found = name ? await queryClient.fetchQuery(findQuery(sessionId, name)).catch(() => undefined) : undefined;
    const path = name ? found?.items[0]?.path : line && openPath;
    if (!path || !input.isConnected || input.value !== asked) return;
    setTyped('');
    await navigate(toFile({ path, line }));
    // The address may have had that line already.
    document.querySelector('.source-line[aria-current] button')?.scrollIntoView({ block: 'nearest' });
  }

  return (
    <>
      <label className="find-file">
        <Search />
        <input
          type="search"
          aria-label="Find a file"
          placeholder="Find a file"
          autoCapitalize="off"
          autoComplete="off"
          autoCorrect="off"
          spellCheck={false}
          enterKeyHint="go"
          maxLength={MAX_NAME_LENGTH}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={(event) => {
            if (isSubmitKey(event)) void openBest(event.currentTarget);
            if (event.key === 'Escape') setTyped('');
          }}
        />
      </label>
      {isFinding && <Results sessionId={sessionId} name={name} line={line} onOpen={() => setTyped('')} />}
      <div className="files-body" hidden={isFinding}>
        {children}
      </div>
    </>
  );
}
