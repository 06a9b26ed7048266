import type { Runner } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { ConfirmButton } from '../../ui/confirm-button.tsx';

/** Revokes a machine, or removes one that is revoked. The keys close an open dialog when it changes from one to the other. */
export function RevokeRunner({ runner }: { runner: Runner }): ReactNode {
  const { id } = runner;
  if (runner.connectivity === 'revoked') {
    return (
      <ConfirmButton
        key="remove"
        label={`Remove ${runner.name}`}
        action="Remove machine"
        run={() => client.call('POST /v1/runners/{id}/remove', { id }).then(() => refresh())}
      >
        It is no longer listed. Its sessions can still be read.
      </ConfirmButton>
    );
  }
  return (
    <ConfirmButton
      key="revoke"
      label={`Revoke ${runner.name}`}
      action="Revoke machine"
      run={() => client.call('DELETE /v1/runners/{id}', { id }).then(() => refresh())}
    >
      It can no longer connect. Its login ends, with every browser and token that came from that login. Its sessions may
      still be running there, out of Farhand’s reach, so stop them first if you can. To use it again, run{' '}
      <code>farhand login</code>.
    </ConfirmButton>
  );
}
