import type { Webhook, WebhookChanges, WebhookEvent } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client.ts';
import { refresh } from '../../../api/query-client.ts';
import { Button } from '../../../ui/button.tsx';
import { Callout, ErrorNote } from '../../../ui/callout.tsx';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { Status, type StatusWords } from '../../../ui/status.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { Deliveries } from './deliveries.tsx';
import { type WebhookFields, WebhookForm } from './webhook-form.tsx';

type Panel = 'deliveries' | 'edit';

function statusOf({ stoppedBecause, retrying }: Webhook): StatusWords {
  if (stoppedBecause) return { tone: 'muted', label: 'Stopped' };
  return retrying > 0 ? { tone: 'warn', label: `Retrying ${retrying}` } : { tone: 'good', label: 'Active' };
}

function factsOf({ name, host, events, failed, endsWithToken }: Webhook): string {
  const facts = [name && host, events.join(', '), failed && `${failed} failed`, endsWithToken && 'Ends with its token'];
  return facts.filter(Boolean).join(' · ');
}

/** Sends only what was changed here, so that a change from another window stays. */
function Edit({ webhook, onSaved }: { webhook: Webhook; onSaved(): void }): ReactNode {
  const [opened] = useState(webhook);

  /** The events are one field, so the boxes that were toggled are applied to the list as it is now. */
  async function eventsAfter(ticked: WebhookEvent[]): Promise<WebhookEvent[] | undefined> {
    const added = ticked.filter((event) => !opened.events.includes(event));
    const removed = opened.events.filter((event) => !ticked.includes(event));
    if (added.length + removed.length === 0) return undefined;
    const { events } = (await client.list('GET /v1/webhooks')).find(({ id }) => id === opened.id) ?? opened;
    return [...events.filter((event) => !removed.includes(event)), ...added];
  }

  async function save({ url, name, events }: WebhookFields): Promise<void> {
    const renamed = name.trim() !== (opened.name ?? '');
    const body = { url: url || undefined, name: renamed ? name : undefined, events: await eventsAfter(events) };
    await client.call('PATCH /v1/webhooks/{id}', { id: opened.id, body });
    refresh('webhooks');
    onSaved();
  }

  return <WebhookForm webhook={{ ...opened, host: webhook.host }} save={save} />;
}

export function WebhookCard({ webhook }: { webhook: Webhook }): ReactNode {
  const { id, stoppedBecause } = webhook;
  const [title, { tone, label }] = [webhook.name ?? webhook.host, statusOf(webhook)];
  const [panel, setPanel] = useState<Panel>();
  const action = useAction({
    mutationFn: (run: () => Promise<unknown>) => run(),
    onSettled: () => refresh('webhooks'),
  });
  const change = (body: WebhookChanges): Promise<Webhook> => client.call('PATCH /v1/webhooks/{id}', { id, body });

  async function sendTest(): Promise<void> {
    await client.call('POST /v1/webhooks/{id}/test', { id });
    setPanel('deliveries');
  }

  const toggle = (which: Panel, words: string): ReactNode => (
    <Button aria-expanded={panel === which} onClick={() => setPanel(panel === which ? undefined : which)}>
      {words}
    </Button>
  );

  return (
    <article className="card webhook" aria-label={title}>
      <header>
        <strong className="text">{title}</strong>
        <Status tone={tone}>{label}</Status>
        <ConfirmButton
          label={`Delete ${title}`}
          action="Delete webhook"
          run={() => client.call('DELETE /v1/webhooks/{id}', { id }).then(() => refresh('webhooks'))}
        >
          Its secret and its deliveries go with it, and what is still waiting is never sent.
        </ConfirmButton>
      </header>
      <small className="text">{factsOf(webhook)}</small>
      {stoppedBecause && <Callout tone="warn">{stoppedBecause}</Callout>}
      <div className="card-actions">
        {toggle('deliveries', 'Deliveries')}
        {!stoppedBecause && <Button onClick={() => action.mutate(sendTest)}>Send a test</Button>}
        {toggle('edit', 'Edit')}
        <Button onClick={() => action.mutate(() => change({ active: stoppedBecause !== null }))}>
          {stoppedBecause ? 'Start again' : 'Stop'}
        </Button>
      </div>
      <ErrorNote error={action.error} />
      {panel === 'edit' && <Edit webhook={webhook} onSaved={() => setPanel(undefined)} />}
      {panel === 'deliveries' && <Deliveries webhook={webhook} />}
    </article>
  );
}
