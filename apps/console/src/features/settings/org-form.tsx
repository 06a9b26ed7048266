import type { Holdings, Org, OrgChanges } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { queryClient, refresh } from '../../api/query-client.ts';
import { counted } from '../../lib/counted.ts';
import { Confirm } from '../../ui/confirm.tsx';
import { Field, Form } from '../../ui/form.tsx';
import { describeCounts } from './data-counts.ts';

/** What was typed. A field that is not here shows the org's own value, and is not sent. */
type Edits = { name?: string; days?: string };

/** What a shorter retention would delete. Undefined if it is no shorter than the org's is at this moment. */
async function lossFrom(days: number): Promise<Holdings | undefined> {
  const { retentionDays } = await client.call('GET /v1/org');
  return days < (retentionDays ?? Infinity) ? client.call('GET /v1/org/expiring', { query: { days } }) : undefined;
}

export function OrgForm({ org }: { org: Org }): ReactNode {
  const [edits, setEdits] = useState<Edits>({});
  const [loss, setLoss] = useState<Holdings>();
  const days = Number(edits.days);

  async function save(): Promise<void> {
    const body: OrgChanges = { name: edits.name, retentionDays: edits.days === undefined ? undefined : days || null };
    queryClient.setQueryData(['org'], await client.call('PATCH /v1/org', { body }));
    setEdits({});
    refresh();
  }

  async function submit(): Promise<void> {
    const lost = days ? await lossFrom(days) : undefined;
    return lost ? setLoss(lost) : save();
  }

  return (
    <>
      <Form action="Save" look="plain" done={Object.keys(edits).length === 0 ? 'Saved.' : undefined} run={submit}>
        <Field
          label="Name"
          maxLength={100}
          value={edits.name ?? org.name}
          onChange={({ target }) => setEdits({ ...edits, name: target.value })}
        />
        <Field
          label="Days to keep"
          type="number"
          min={1}
          max={3650}
          required={false}
          placeholder="Forever"
          value={edits.days ?? org.retentionDays ?? ''}
          onChange={({ target }) => setEdits({ ...edits, days: target.value })}
        />
      </Form>
      {loss && (
        <Confirm
          title={`Keep only ${counted(days, 'day')}?`}
          action={loss.sessions + loss.chats > 0 ? 'Delete them, and save' : 'Save'}
          run={save}
          onClose={() => setLoss(undefined)}
        >
          This deletes {describeCounts(loss)} in {org.name} now, and others as they reach that age. It covers every
          member's, pinned ones too, and cannot be undone.
        </Confirm>
      )}
    </>
  );
}
