import './machines.css';
import type { Repo, Runner } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { Folder, GitBranch, History, Laptop, MessageSquare, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLiveSessions } from '../../api/queries.ts';
import { counted } from '../../lib/counted.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { useWhyViewOnly } from '../people/access.ts';
import { ShareButton } from '../people/share-button.tsx';
import { openStartDialog } from '../sessions/open-start-dialog.ts';
import { worktreesDialog } from '../sessions/open-worktrees-dialog.ts';
import { AddRepoRows } from './add-repo-rows.tsx';
import { BehindNote } from './behind-note.tsx';
import { RunnerRemedy, RunnerStatus } from './connectivity.tsx';

function RepoRow({ repo, runner }: { repo: Repo; runner: Runner }): ReactNode {
  const whyViewOnly = useWhyViewOnly();
  const open = useLiveSessions().data?.filter((session) => session.repoId === repo.id).length ?? 0;
  return (
    <li className="row repo-row">
      <Folder />
      <div className="row-main">
        <strong className="clip">{repo.name}</strong>
        <span className="clip" title={repo.path}>
          {repo.path}
        </span>
      </div>
      {open > 0 && <span className="row-note wide-only">{counted(open, 'session')}</span>}
      <ShareButton name={repo.name} machine={runner.name} ownerId={repo.ownerId} repoId={repo.id} />
      {repo.access !== 'drive' ? (
        <span className="row-note" title={whyViewOnly}>
          View only
        </span>
      ) : (
        <>
          <Link
            to="/repos/$repoId/conversations"
            params={{ repoId: repo.id }}
            className="button"
            data-look="quiet"
            aria-label={`Conversations in ${repo.name}`}
          >
            <History />
            <span className="wide-only">Conversations</span>
          </Link>
          <IconButton
            label={`Worktrees of ${repo.name}`}
            icon={GitBranch}
            onClick={() => worktreesDialog.set(repo.id)}
          />
          <Link
            to="/chats"
            search={{ repo: repo.id }}
            className="button icon-button"
            data-look="quiet"
            aria-label={`Chat about ${repo.name}`}
            title="Chat"
          >
            <MessageSquare />
          </Link>
          <Button
            icon={Play}
            disabled={runner.connectivity !== 'online'}
            aria-label={`Start in ${repo.name}`}
            onClick={() => openStartDialog(repo.id)}
          >
            Start
          </Button>
        </>
      )}
    </li>
  );
}

type Props = { runner: Runner; repos: Repo[]; fresh: boolean; actions?: ReactNode };

export function MachineCard({ runner, repos, fresh, actions }: Props): ReactNode {
  const own = repos.filter((repo) => repo.runnerId === runner.id);
  const engines = runner.engines.filter((engine) => engine.installed).map((engine) => engine.label);
  return (
    <section className="card machine" aria-label={runner.name}>
      <header className="row">
        <Laptop />
        <h2 className="clip" title={runner.version ? `Farhand ${runner.version}` : undefined}>
          {runner.name}
        </h2>
        <RunnerStatus runner={runner} fresh={fresh} />
        <span className="row-note clip wide-only">{engines.join(' · ')}</span>
        {actions}
      </header>
      {fresh && !(runner.connectivity === 'outdated' && runner.upgrade) && <RunnerRemedy runner={runner} />}
      <BehindNote runner={runner} />
      {runner.connectivity !== 'revoked' && (
        <ul>
          {own.map((repo) => (
            <RepoRow key={repo.id} repo={repo} runner={runner} />
          ))}
          <AddRepoRows runner={runner} isEmpty={own.length === 0} />
        </ul>
      )}
    </section>
  );
}
