import './sessions.css';
import { Plus } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useEndedSessions, useLiveSessions, useMe, useRunners } from '../api/queries.ts';
import { refresh } from '../api/query-client.ts';
import { useFresh } from '../api/use-fresh.ts';
import { RunnerRemedy } from '../machines/connectivity.tsx';
import { whyNeverDrives } from '../sharing/access.ts';
import { Button } from '../ui/button.tsx';
import { Pending } from '../ui/empty.tsx';
import { More } from '../ui/more.tsx';
import { Page } from '../ui/page.tsx';
import { FirstSession } from './first-session.tsx';
import { SessionRow } from './session-row.tsx';
import { sessionStatus } from './session-words.ts';
import { openStartDialog } from './start-session.tsx';

function Sessions(): ReactNode {
  const live = useLiveSessions();
  const ended = useEndedSessions();
  const runners = useRunners().data ?? [];
  const fresh = useFresh(live);

  // Ended sessions are polled slowly, and one that leaves the first list belongs in the second at once.
  const liveIds = live.data?.map(({ id }) => id).join();
  useEffect(() => {
    if (liveIds !== undefined) refresh('sessions', 'ended');
  }, [liveIds]);

  if (!live.data || !ended.data) return <Pending error={live.error ?? ended.error} />;
  if (live.data.length + ended.data.length === 0) return <FirstSession />;

  const needed = live.data.filter((session) => sessionStatus(session, fresh).tone === 'warn');
  const open = [...needed, ...live.data.filter((session) => !needed.includes(session))];
  const hosts = runners.filter((runner) => open.some((session) => session.runnerId === runner.id));
  return (
    <div className="column">
      {fresh && hosts.map((runner) => <RunnerRemedy key={runner.id} runner={runner} />)}
      <section className="group" aria-label="Open">
        <h2>
          Open <small>{open.length}</small>
        </h2>
        <ul className="card">
          {open.map((session) => (
            <SessionRow key={session.id} session={session} fresh={fresh} />
          ))}
          {open.length === 0 && (
            <li className="row row-note">Nothing is running. Choose New session to start an agent or a shell.</li>
          )}
        </ul>
      </section>
      {ended.data.length > 0 && (
        <section className="group" aria-label="Ended">
          <h2>Ended</h2>
          <ul className="card">
            {ended.data.map((session) => (
              <SessionRow key={session.id} session={session} fresh={fresh} />
            ))}
          </ul>
          <More query={ended} />
        </section>
      )}
    </div>
  );
}

export function SessionsPage(): ReactNode {
  const start = (
    <Button look="primary" icon={Plus} onClick={() => openStartDialog()}>
      New session
    </Button>
  );
  return (
    <Page title="Sessions" actions={!whyNeverDrives(useMe().data) && start}>
      <div className="scroll">
        <Sessions />
      </div>
    </Page>
  );
}
