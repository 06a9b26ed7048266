import type { Webhook, WebhookEvent } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { Field, Form, type Values } from '../../../ui/form.tsx';

const EVENTS: Record<WebhookEvent, string> = {
  'turn.ended': 'A turn ends',
  'ask.opened': 'An agent needs someone',
  'run.ended': 'A run ends',
  'session.ended': 'A session ends',
  'runner.offline': 'A machine goes offline',
};

export type WebhookFields = { url: string; name: string; events: WebhookEvent[] };

/** With a `webhook` it changes that one, whose address stays if none is typed. */
type Props = { webhook?: Webhook; save(fields: WebhookFields): Promise<unknown> };

export function WebhookForm({ webhook, save }: Props): ReactNode {
  // An event that only a newer server knows is kept.
  const known = [...new Set([...(Object.keys(EVENTS) as WebhookEvent[]), ...(webhook?.events ?? [])])];
  const run = ({ url = '', name = '', ...ticked }: Values): Promise<unknown> =>
    save({ url: url.trim(), name, events: known.filter((event) => event in ticked) });

  return (
    <Form action={webhook ? 'Save' : 'Add a webhook'} clears run={run}>
      <Field
        label={webhook ? 'New address (optional)' : 'Address'}
        name="url"
        required={!webhook}
        inputMode="url"
        autoCapitalize="none"
        autoComplete="off"
        spellCheck={false}
        placeholder={webhook ? `Stays at ${webhook.host}` : 'https://example.com/hooks/farhand'}
      />
      <Field
        label="Name (optional)"
        name="name"
        required={false}
        maxLength={100}
        autoComplete="off"
        defaultValue={webhook?.name ?? ''}
      />
      <fieldset className="webhook-events">
        <legend>Send when</legend>
        {known.map((event) => (
          <label key={event}>
            <input type="checkbox" name={event} defaultChecked={webhook?.events.includes(event) ?? true} />
            {EVENTS[event]} <code>{event}</code>
          </label>
        ))}
      </fieldset>
    </Form>
  );
}
