import { CHAT_APP_LABELS, type ChatApp, type NotificationChoices, type NotificationKind } from '@farhand/protocol';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { watched } from '../../api/watched.ts';
import { useBots } from '../../shared/account/use-bots.ts';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';

type Channel = keyof NotificationChoices;

const CHANNELS: Record<Channel, string> = { kinds: 'Browser', ...CHAT_APP_LABELS };
const APPS = Object.keys(CHAT_APP_LABELS) as ChatApp[];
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

function SettingsLink(): ReactNode {
  return (
    <Link className="link" to="/settings/$tab" params={{ tab: 'chat-apps' }}>
      Settings
    </Link>
  );
}

/** Which kinds go to which channel. A chat app has a column once the person has linked an account in it. */
export function KindTable(): ReactNode {
  const queryKey = ['notifications'];
  const settings = useQuery({ queryKey, queryFn: watched((api) => api.call('GET /v1/notifications')) });
  const bots = useBots();
  const [unsaved, setUnsaved] = useState<NotificationChoices>({});
  const choose = useMutation({
    mutationKey: queryKey,
    scope: { id: 'notifications' },
    mutationFn: (body: NotificationChoices) => client.call('PATCH /v1/notifications', { body }),
    async onSuccess(saved) {
      await queryClient.cancelQueries({ queryKey });
      queryClient.setQueryData(queryKey, saved);
    },
    // Once the last change is saved, show the server's settings again, with any change from another window.
    onSettled: () => queryClient.isMutating({ mutationKey: queryKey }) === 1 && setUnsaved({}),
  });
  if (!settings.data || !bots.isFetched) return <Pending error={settings.error} />;
  const mine = bots.data?.filter(({ app, account }) => account && APPS.includes(app)) ?? [];
  const linked = APPS.filter((app) => mine.some((bot) => bot.app === app));
  const unlinked = APPS.filter((app) => !linked.includes(app));
  const failing = mine.filter(
    ({ problem, account }) => account?.problem ?? (problem && problem.kind !== 'rate_limited'),
  );
  const channels: Channel[] = ['kinds', ...linked];

  function set(channel: Channel, kind: NotificationKind, on: boolean): void {
    setUnsaved({ ...unsaved, [channel]: { ...unsaved[channel], [kind]: on } });
    choose.mutate({ [channel]: { [kind]: on } });
  }

  return (
    <section className="group" aria-label="Notify me when">
      <ErrorNote error={choose.error ?? (bots.data ? null : bots.error)} />
      {failing.map(({ app }) => (
        <Callout key={app} tone="warn">
          <p>
            Messages may not reach you in {CHANNELS[app]}. See why in <SettingsLink />.
          </p>
        </Callout>
      ))}
      <div className="card">
        <table className="kinds">
          <thead>
            <tr>
              <th scope="col">Notify me when</th>
              {channels.map((channel) => (
                <th key={channel} scope="col">
                  {CHANNELS[channel]}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {(Object.keys(KINDS) as NotificationKind[]).map((kind) => (
              <tr key={kind}>
                <th scope="row">
                  <strong>{KINDS[kind][0]}</strong>
                  <small>{KINDS[kind][1]}</small>
                </th>
                {channels.map((channel) => (
                  <td key={channel}>
                    <label>
                      <input
                        type="checkbox"
                        aria-label={`${KINDS[kind][0]}: ${CHANNELS[channel]}`}
                        checked={unsaved[channel]?.[kind] ?? settings.data[channel][kind]}
                        onChange={({ target }) => set(channel, kind, target.checked)}
                      />
                    </label>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {unlinked.length > 0 && (
        <p className="hint">
          To be notified in {unlinked.map((app) => CHANNELS[app]).join(' or ')}, link your account in <SettingsLink />.
        </p>
      )}
      <p className="hint">
        Browser means all your browsers. A session stays quiet for two minutes after you use it; an ask that is still
        open then is sent.
      </p>
    </section>
  );
}
