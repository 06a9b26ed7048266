import type { Webhook, WebhookDelivery } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client.ts';
import { refresh } from '../../../api/query-client.ts';
import { watched } from '../../../api/watched.ts';
import { Age, Moment } from '../../../ui/age.tsx';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/callout.tsx';
import { Status, type StatusWords, UNKNOWN_STATUS } from '../../../ui/status.tsx';
import { useAction } from '../../../ui/use-action.ts';

const PAGE_SIZE = 10;

const STATES: Record<WebhookDelivery['state'], StatusWords> = {
  pending: { tone: 'busy', label: 'Sending' },
  sent: { tone: 'good', label: 'Sent' },
  failed: { tone: 'bad', label: 'Failed' },
  withheld: { tone: 'muted', label: 'Withheld' },
};

function Delivery({ webhook, delivery }: { webhook: Webhook; delivery: WebhookDelivery }): ReactNode {
  const { id, type, state, note, nextTryAt, payload, createdAt } = delivery;
  const resend = useAction({
    mutationFn: () =>
      client.call('POST /v1/webhooks/{id}/deliveries/{deliveryId}/resend', { id: webhook.id, deliveryId: id }),
    onSettled: () => refresh('webhooks'),
  });
  const isRetrying = nextTryAt !== null && note !== null;
  const { tone, label }: StatusWords = isRetrying
    ? { tone: 'warn', label: 'Retrying' }
    : (STATES[state] ?? UNKNOWN_STATUS);
  return (
    <details className="webhook-delivery">
      <summary>
        <ChevronRight />
        <code>{type}</code>
        <Status tone={tone}>{label}</Status>
        <Age at={createdAt} />
        {note && state !== 'sent' && <small className="text">{note}</small>}
      </summary>
      <div>
        {isRetrying && (
          <small>
            Next try: <Moment at={nextTryAt} />
          </small>
        )}
        <small className="text">webhook-id: {id}</small>
        {payload ? (
          <pre>{JSON.stringify(payload, null, 2)}</pre>
        ) : (
          <small>You may no longer see what it told of.</small>
        )}
        {payload && !webhook.stoppedBecause && (
          <Button disabled={resend.isPending} onClick={() => resend.mutate()}>
            Send again
          </Button>
        )}
        <ErrorNote error={resend.error} />
      </div>
    </details>
  );
}

/** One page at a time, since each is fetched again every few seconds. */
export function Deliveries({ webhook }: { webhook: Webhook }): ReactNode {
  const [trail, setTrail] = useState<string[]>([]);
  const query = { limit: PAGE_SIZE, after: trail.at(-1) };
  const { data, error } = useQuery({
    queryKey: ['webhooks', webhook.id, query.after],
    queryFn: watched((api) => api.call('GET /v1/webhooks/{id}/deliveries', { id: webhook.id, query })),
  });
  if (!data) return <ErrorNote error={error} />;
  const { items, next } = data;
  return (
    <div className="webhook-deliveries">
      {items.length === 0 && <p className="row row-note">Nothing in the last 7 days. Send a test to try it.</p>}
      {items.map((delivery) => (
        <Delivery key={delivery.id} webhook={webhook} delivery={delivery} />
      ))}
      {(next || trail.length > 0) && (
        <footer>
          <Button look="quiet" disabled={trail.length === 0} onClick={() => setTrail(trail.slice(0, -1))}>
            Newer
          </Button>
          <Button look="quiet" disabled={!next} onClick={() => next && setTrail([...trail, next])}>
            Older
          </Button>
        </footer>
      )}
    </div>
  );
}
