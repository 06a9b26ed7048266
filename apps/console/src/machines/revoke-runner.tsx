import type { Runner } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { refresh } from '../api/query-client.ts';
import { request } from '../api/request.ts';
import { ConfirmButton } from '../ui/confirm-button.tsx';

export function RevokeRunner({ runner }: { runner: Runner }): ReactNode {
  if (runner.connectivity === 'revoked') return null;
  return (
    <ConfirmButton
      label={`Revoke ${runner.name}`}
      action="Revoke machine"
      run={() => request('DELETE', `runners/${runner.id}`).then(() => refresh())}
    >
      It can no longer connect, and its sessions are marked as lost. To use it again, pair it with{' '}
      <code>farhand login</code>.
    </ConfirmButton>
  );
}
