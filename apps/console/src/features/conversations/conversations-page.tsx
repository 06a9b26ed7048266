import './conversations.css';
import type { Conversation, Repo } from '@farhand/protocol';
import { Link, useParams } from '@tanstack/react-router';
import { Eye, History, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useConversations, useLiveSessions, useRepos } from '../../api/queries.ts';
import { conversationStatus, useEngineLabel } from '../../shared/conversations/conversation-status.ts';
import { PickUp } from '../../shared/conversations/pick-up.tsx';
import { NotFound } from '../../shared/page/not-found.tsx';
import { Page } from '../../shared/page/page.tsx';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { useOpenSession } from '../../shared/sessions/use-open-session.ts';
import { Age } from '../../ui/age.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';
import { Status } from '../../ui/status.tsx';

type RowProps = { repoId: string; conversation: Conversation; fresh: boolean };

function ConversationRow({ repoId, conversation, fresh }: RowProps): ReactNode {
  const { id, title, engine, updatedAt } = conversation;
  const watch = useOpenSession(() =>
    client.call('POST /v1/repos/{id}/conversations/{conversationId}/watch', { id: repoId, conversationId: id }),
  );
  const ours = useLiveSessions().data?.find(
    (session) => session.conversationId === id && abilitiesOf(session).hasProcess,
  );
  const engineLabel = useEngineLabel(repoId, engine);
  const { tone, label } = conversationStatus(conversation, fresh);
  return (
    <li className="row conversation">
      <div className="row-main">
        <strong className="clip" title={title}>
          {title}
        </strong>
        <span>
          <Status tone={tone}>{label}</Status> · {engineLabel} · <Age at={updatedAt} />
        </span>
      </div>
      {ours ? (
        <Link className="button" data-look="plain" to="/sessions/$sessionId" params={{ sessionId: ours.id }}>
          Open session
        </Link>
      ) : (
        <>
          <Button look="quiet" icon={Eye} disabled={watch.isPending} onClick={() => watch.mutate()}>
            Watch
          </Button>
          <PickUp repoId={repoId} conversation={conversation} />
        </>
      )}
      <ErrorNote error={watch.error} />
    </li>
  );
}

function Conversations({ repo }: { repo: Repo }): ReactNode {
  const { data, error } = useConversations(repo.id);
  if (!data) return <Pending error={error} />;
  if (data.length === 0) {
    return (
      <Empty icon={History} title="No conversations in this folder yet">
        <p className="text">Run an agent in {repo.path}, here or in your own terminal, and it shows up in this list.</p>
        <Button look="primary" icon={Plus} onClick={() => openStartDialog(repo.id)}>
          New session
        </Button>
      </Empty>
    );
  }
  return (
    <div className="column">
      <ErrorNote error={error} />
      <section className="group" aria-label="Conversations">
        <p className="hint text">
          What agents have recorded in {repo.path}, wherever they were started. Only this list leaves the machine until
          you choose one.
        </p>
        <ul className="card">
          {data.map((conversation) => (
            <ConversationRow key={conversation.id} repoId={repo.id} conversation={conversation} fresh={!error} />
          ))}
        </ul>
      </section>
    </div>
  );
}

export function ConversationsPage(): ReactNode {
  const { repoId } = useParams({ from: '/shell/repos/$repoId/conversations' });
  const { data: repos, error } = useRepos();
  const repo = repos?.find(({ id }) => id === repoId);
  const absent = repos ? <NotFound thing="repo" /> : <Pending error={error} />;
  return (
    <Page
      title={repo ? `Conversations in ${repo.name}` : 'Conversations'}
      parent={{ to: '/machines', label: 'Machines' }}
      scrolls
    >
      {repo ? <Conversations repo={repo} /> : absent}
    </Page>
  );
}
