import './webhooks.css';
import type { CreatedWebhook } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client.ts';
import { refresh } from '../../../api/query-client.ts';
import { watched } from '../../../api/watched.ts';
import { ErrorNote } from '../../../ui/callout.tsx';
import { Section, ShownOnce } from '../section.tsx';
import { WebhookCard } from './webhook-card.tsx';
import { type WebhookFields, WebhookForm } from './webhook-form.tsx';

const ABOUT =
  'Tell your own programs what happens in the sessions that you may see. Requests are signed as Standard Webhooks. Only you see these.';

export function Webhooks(): ReactNode {
  const { data, error } = useQuery({ queryKey: ['webhooks'], queryFn: watched((api) => api.list('GET /v1/webhooks')) });
  const [created, setCreated] = useState<CreatedWebhook>();

  async function create(body: WebhookFields): Promise<void> {
    setCreated(await client.call('POST /v1/webhooks', { body }));
    refresh('webhooks');
  }

  return (
    <Section title="Webhooks" about={ABOUT}>
      <WebhookForm save={create} />
      {created && data?.some(({ id }) => id === created.id) && (
        <ShownOnce secret={created.secret}>
          Give this secret to the receiver at {created.host}, which verifies each request with it.
        </ShownOnce>
      )}
      <ErrorNote error={error} />
      {data?.length === 0 && (
        <p className="card row row-note">You have no webhooks. Give an address above to add one.</p>
      )}
      {data?.map((webhook) => (
        <WebhookCard key={webhook.id} webhook={webhook} />
      ))}
    </Section>
  );
}
