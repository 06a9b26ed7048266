import './overview.css';
import type { Session } from '@farhand/protocol';
import { Archive, Play, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useMe, useOverview, useRunners } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { RunnerRemedy } from '../../shared/machines/connectivity.tsx';
import { FirstSession } from '../../shared/machines/first-session.tsx';
import { Page } from '../../shared/page/page.tsx';
import { useDrivableRepos, whyNeverDrives } from '../../shared/people/access.ts';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { unreadOf } from '../../shared/sessions/unread.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { useAction } from '../../ui/use-action.ts';
import { SessionGroup, ShelfGroup } from './session-group.tsx';
import { UnreadGroup } from './unread-group.tsx';
import { useResume } from './use-resume.ts';

function Sessions(): ReactNode {
  const overview = useOverview();
  const runners = useRunners().data ?? [];
  const repos = useDrivableRepos() ?? [];
  const shared = { fresh: useFresh(overview), resuming: useResume() };
  const [showsArchived, setShowsArchived] = useState(false);
  const mayResume = ({ repoId }: Session): boolean => repos.some(({ id }) => id === repoId);
  const unread = overview.data ? unreadOf(overview.data).filter(({ needsYou }) => !needsYou) : [];
  // A session is listed once, so one that is unread is in no other group.
  const isHere = (session: Session): boolean => !unread.some(({ id }) => id === session.id);
  const resumeAll = useAction({
    async mutationFn(shown: Session[]) {
      // Include the older pages of the list, but no session that ended after the page was drawn.
      const wasThere = ({ endedAt }: Session): boolean => shown.some((each) => (endedAt ?? '') <= (each.endedAt ?? ''));
      const all = await client.list('GET /v1/overview/ended', { query: { shelf: 'interrupted' } });
      await shared.resuming.resume(all.filter(wasThere).filter(isHere).filter(mayResume));
    },
  });

  if (!overview.data) return <Pending error={overview.error} />;
  const { open, shelves } = overview.data;
  if (open.length === 0 && Object.values(shelves).every(({ items }) => items.length === 0)) return <FirstSession />;

  const needed = open.filter(({ needsYou }) => needsYou);
  const rest = open.filter((session) => !session.needsYou && !session.unread);
  const pinned = rest.filter((session) => session.pinned);
  const others = rest.filter((session) => !session.pinned);
  const shelf = { ...shared, isHere };
  const hosts = runners.filter(({ id }) => open.some(({ runnerId }) => runnerId === id));
  const resumeButton = shelves.interrupted.items.filter(isHere).some(mayResume) && (
    <Button icon={Play} disabled={resumeAll.isPending} onClick={() => resumeAll.mutate(shelves.interrupted.items)}>
      Resume all
    </Button>
  );
  const nothingRuns =
    open.length === 0 ? 'Nothing is running. Choose New session to start an agent or a shell.' : undefined;
  return (
    <div className="column">
      {shared.fresh && hosts.map((runner) => <RunnerRemedy key={runner.id} runner={runner} />)}
      <ErrorNote error={resumeAll.error} />
      <SessionGroup title="Needs you" sessions={needed} count={needed.length} {...shared} />
      <UnreadGroup sessions={unread} {...shared} />
      <ShelfGroup title="Pinned" shelf="pinned" first={shelves.pinned} live={pinned} {...shelf} />
      <SessionGroup title="Open" sessions={others} count={others.length} empty={nothingRuns} {...shared} />
      <ShelfGroup
        title="Reaped or lost"
        shelf="interrupted"
        first={shelves.interrupted}
        action={resumeButton}
        {...shelf}
      />
      <ShelfGroup title="Ended" shelf="ended" first={shelves.ended} {...shelf} />
      {shelves.archived.items.length > 0 && (
        <Button
          look="quiet"
          icon={Archive}
          aria-expanded={showsArchived}
          onClick={() => setShowsArchived(!showsArchived)}
        >
          {showsArchived ? 'Hide archived' : 'Show archived'}
        </Button>
      )}
      {showsArchived && <ShelfGroup title="Archived" shelf="archived" first={shelves.archived} {...shelf} />}
    </div>
  );
}

export function OverviewPage(): ReactNode {
  const start = (
    <Button look="primary" icon={Plus} onClick={() => openStartDialog()}>
      New session
    </Button>
  );
  return (
    <Page title="Sessions" actions={!whyNeverDrives(useMe().data) && start} scrolls>
      <Sessions />
    </Page>
  );
}
