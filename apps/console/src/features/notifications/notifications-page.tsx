import './notifications.css';
import type { KindChoices, NotificationKind } from '@farhand/protocol';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Bell, BellOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useMe } from '../../api/queries.ts';
import { queryClient } from '../../api/query-client.ts';
import { disablePush, enablePush, pushObstacle, wantsPush } from '../../shared/account/push.ts';
import { Page } from '../../shared/page/page.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { useAction } from '../../ui/use-action.ts';
import { usePushRenewal } from './use-push-renewal.ts';

const KINDS: Record<NotificationKind, [string, string]> = {
  ask: ['An agent needs you', 'An approval, a plan, a question, a dialog or a task'],
  turn: ['A turn finishes', "With the start of the agent's reply"],
  run: ['A run ends', 'Done or failed'],
  error: ['A turn fails', 'Such as at a usage limit or an expired login'],
  reap: ['A session is reaped', 'Ended for being idle'],
  lost: ['A session is lost', 'Its process is gone'],
  offline: ['A machine goes offline', 'Only in the middle of a turn'],
  teammate: ['A teammate starts a session', 'On a machine of yours'],
  schedule: ['A schedule needs you', 'It was paused, or could not start its run'],
};

function ThisBrowser({ userId }: { userId: string }): ReactNode {
  const renewal = usePushRenewal();
  const toggle = useAction({ mutationFn: (on: boolean) => (on ? enablePush(userId) : disablePush()) });
  const [obstacle, on] = [pushObstacle(), wantsPush(userId)];
  return (
    <section className="group" aria-label="This browser">
      <h2>This browser</h2>
      <div className="card row setting">
        {on ? <Bell /> : <BellOff />}
        <p>
          <strong>Notifications are {on ? 'on' : 'off'}</strong>
          <small>{obstacle ?? `${on ? 'They' : 'Once on, they'} arrive even while Farhand is closed.`}</small>
        </p>
        {!obstacle && (
          <Button look={on ? 'plain' : 'primary'} disabled={toggle.isPending} onClick={() => toggle.mutate(!on)}>
            Turn {on ? 'off' : 'on'}
          </Button>
        )}
      </div>
      <ErrorNote error={toggle.error ?? (on ? renewal.error : null)} />
    </section>
  );
}

function Kinds(): ReactNode {
  const queryKey = ['notifications'];
  const settings = useQuery({ queryKey, queryFn: () => client.call('GET /v1/notifications') });
  const [unsaved, setUnsaved] = useState<KindChoices>({});
  const choose = useMutation({
    mutationKey: queryKey,
    scope: { id: 'notifications' },
    mutationFn: (kinds: KindChoices) => client.call('PATCH /v1/notifications', { body: { kinds } }),
    async onSuccess(saved) {
      await queryClient.cancelQueries({ queryKey });
      queryClient.setQueryData(queryKey, saved);
    },
    // Once the last change is saved, show the server's settings again, with any change from another window.
    onSettled: () => queryClient.isMutating({ mutationKey: queryKey }) === 1 && setUnsaved({}),
  });
  if (!settings.data) return <Pending error={settings.error} />;
  const kinds = { ...settings.data.kinds, ...unsaved };

  function set(change: KindChoices): void {
    setUnsaved({ ...unsaved, ...change });
    choose.mutate(change);
  }

  return (
    <section className="group" aria-label="Notify me when">
      <h2>Notify me when</h2>
      <ErrorNote error={choose.error} />
      <div className="card">
        {(Object.keys(KINDS) as NotificationKind[]).map((kind) => (
          <label key={kind} className="row setting">
            <p>
              <strong>{KINDS[kind][0]}</strong>
              <small>{KINDS[kind][1]}</small>
            </p>
            <input type="checkbox" checked={kinds[kind]} onChange={({ target }) => set({ [kind]: target.checked })} />
          </label>
        ))}
      </div>
      <p className="hint">
        These hold for all your browsers. A session stays quiet for two minutes after you use it; an ask that is still
        open then is sent.
      </p>
    </section>
  );
}

export function NotificationsPage(): ReactNode {
  const me = useMe().data;
  return (
    <Page title="Notifications" parent={{ to: '/inbox', label: 'Inbox' }} scrolls>
      <div className="column settings">
        {me && <ThisBrowser userId={me.user.id} />}
        <Kinds />
      </div>
    </Page>
  );
}
