import type { Answer } from '@farhand/client';
import type { FolderEntry, Session } from '@farhand/protocol';
import { useInfiniteQuery } from '@tanstack/react-query';
import { File, FileSymlink, Folder, FolderOpen, type LucideIcon } from 'lucide-react';
import { memo, type ReactNode, useCallback } from 'react';
import { type PageContext, watched } from '../../../api/watched.ts';
import { Button } from '../../../ui/button.tsx';
import { Empty } from '../../../ui/empty.tsx';
import { FileLink } from './file-link.tsx';
import { PathBar } from './path-bar.tsx';
import { sizeWords } from './size-words.ts';
import { isFinal, Outdated, Unavailable } from './unavailable.tsx';

type FolderPage = Answer<'GET /v1/sessions/{id}/files'>;

const PAGE_SIZE = 500;
const ICONS: Record<string, LucideIcon> = { folder: Folder, link: FileSymlink };

/** How far each folder was scrolled, for the way back from one of its files. */
const scrolled = new Map<string, number>();

const Entry = memo(function Entry({ folder, name, kind, size }: FolderEntry & { folder: string }): ReactNode {
  const Icon = ICONS[kind] ?? File;
  return (
    <li data-kind={kind}>
      <FileLink path={`${folder && `${folder}/`}${name}${kind === 'folder' ? '/' : ''}`} title={name}>
        <Icon role="img" aria-label={kind} />
        <span className="clip">{name}</span>
        {kind === 'file' && <small className="hint entry-size">{sizeWords(size)}</small>}
      </FileLink>
    </li>
  );
});

export function FolderView({ session, path }: { session: Session; path: string }): ReactNode {
  const { id } = session;
  const query = useInfiniteQuery({
    queryKey: ['files', id, 'folder', path],
    queryFn: watched(
      (api, { pageParam: after }: PageContext) =>
        api.call('GET /v1/sessions/{id}/files', { id, query: { path, after, limit: PAGE_SIZE } }),
      // Each page has the machine read the whole folder.
      { isFinal: ({ pages }: { pages: unknown[] }) => pages.length > 1 },
    ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }: FolderPage) => next,
  });
  const pages = isFinal(query.error) ? undefined : query.data?.pages;
  const folder = pages?.[0]?.path ?? path;
  const items = pages?.flatMap((page) => page.items);
  const place = `${id}${path}`;
  const restore = useCallback((list: HTMLElement | null) => list?.scrollTo(0, scrolled.get(place) ?? 0), [place]);

  return (
    <>
      <PathBar session={session} path={folder} />
      {items ? <Outdated {...query} /> : <Unavailable error={query.error} />}
      {items?.length === 0 && (
        <Empty icon={FolderOpen} title="This folder is empty">
          <p>Files that are put in it will show here.</p>
        </Empty>
      )}
      {items && items.length > 0 && (
        <div
          className="scroll"
          ref={restore}
          onScroll={({ currentTarget }) => scrolled.set(place, currentTarget.scrollTop)}
        >
          <ul className="entries" aria-label="Files">
            {items.map((entry, index) => (
              // Two names that are masked, or not UTF-8, may read the same
              <Entry
                key={items[index - 1]?.name === entry.name ? index : `/${entry.name}`}
                folder={folder}
                {...entry}
              />
            ))}
          </ul>
          {query.hasNextPage && (
            <p className="entries-note">
              <Button onClick={() => query.fetchNextPage({ cancelRefetch: !query.isFetchingNextPage })}>
                Show more
              </Button>
              <span className="hint">These are the first {items.length.toLocaleString()}.</span>
            </p>
          )}
        </div>
      )}
    </>
  );
}
