import './notifications.css';
import { Bell, BellOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../api/queries.ts';
import { disablePush, enablePush, pushObstacle, wantsPush } from '../../shared/account/push.ts';
import { Page } from '../../shared/page/page.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { useAction } from '../../ui/use-action.ts';
import { KindTable } from './kind-table.tsx';
import { usePushRenewal } from './use-push-renewal.ts';

function ThisBrowser({ userId }: { userId: string }): ReactNode {
  const renewal = usePushRenewal();
  const toggle = useAction({ mutationFn: (on: boolean) => (on ? enablePush(userId) : disablePush()) });
  const [obstacle, on] = [pushObstacle(), wantsPush(userId)];
  return (
    <section className="group" aria-label="This browser">
      <h2>This browser</h2>
      <div className="card row this-browser">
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

export function NotificationsPage(): ReactNode {
  const me = useMe().data;
  return (
    <Page title="Notifications" parent={{ to: '/inbox', label: 'Inbox' }} scrolls>
      <div className="column notifications">
        {me && <ThisBrowser userId={me.user.id} />}
        <KindTable />
      </div>
    </Page>
  );
}
