import type { ApiToken, CreatedToken } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { KeyRound, Plug } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useMe } from '../../api/queries.ts';
import { refresh } from '../../api/query-client.ts';
import { watched } from '../../api/watched.ts';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Field, Form, Select, type Values } from '../../ui/form.tsx';
import { Rows } from '../../ui/rows.tsx';
import { dayOf, expiry, Section, ShownOnce } from './section.tsx';

const LIFETIMES = { 7: 'In 7 days', 30: 'In 30 days', 90: 'In 90 days', 365: 'In a year', never: 'Never' };
const ACCESS_LEVELS = { all: 'Read and drive', read: 'Read-only' };

function ending({ expiresAt, endsWithMachine, grantedTo }: ApiToken): string {
  if (!endsWithMachine) return grantedTo && !expiresAt ? '' : expiry(expiresAt);
  return expiresAt ? `${expiry(expiresAt)}, or with its machine` : 'Ends with its machine';
}

function factsOf(token: ApiToken): string {
  const { readOnly, grantedTo, createdAt } = token;
  const connected = grantedTo && `Connected ${dayOf(createdAt)} from ${grantedTo}`;
  return [readOnly ? ACCESS_LEVELS.read : ACCESS_LEVELS.all, connected, ending(token)].filter(Boolean).join(' · ');
}

const REVOKING = {
  token:
    'Whatever uses it stops working, and any browser that it signed in is signed out. A login’s token also takes the tokens that were made with it.',
  grant: 'The app loses its access at once. To use it again, connect it again.',
};

export function Tokens(): ReactNode {
  const tokens = useQuery({ queryKey: ['tokens'], queryFn: watched((api) => api.list('GET /v1/tokens')) });
  const publicUrl = useMe().data?.publicUrl ?? '';
  const about = `For scripts and MCP clients. Each acts as you, in this org only. An MCP client can also sign in at ${publicUrl}/mcp, and is then listed here.`;
  const [created, setCreated] = useState<CreatedToken>();

  async function create({ name = '', days, power }: Values): Promise<void> {
    const expiresInDays = days === 'never' ? null : Number(days);
    setCreated(await client.call('POST /v1/tokens', { body: { name, readOnly: power === 'read', expiresInDays } }));
    refresh('tokens');
  }

  return (
    <Section title="Tokens" about={about}>
      <Form action="Make a token" clears run={create}>
        <Field label="Name" name="name" maxLength={100} placeholder="What will use it" autoComplete="off" />
        <Select label="Expires" name="days" options={LIFETIMES} defaultValue="90" />
        <Select label="Access" name="power" options={ACCESS_LEVELS} />
      </Form>
      {created && tokens.data?.some(({ id }) => id === created.id) && (
        <ShownOnce secret={created.token}>
          Keep “{created.name}” as you would a password.
          {created.endsWithMachine &&
            ' This browser was signed in from a machine, so revoking that machine ends this token too.'}
        </ShownOnce>
      )}
      <Rows query={tokens} none="You have no tokens. Name one above to make it.">
        {(token) => (
          <>
            {token.grantedTo ? <Plug /> : <KeyRound />}
            <div className="row-main">
              <strong className="clip">{token.name}</strong>
              <span>{factsOf(token)}</span>
            </div>
            <ConfirmButton
              label={`Revoke ${token.name}`}
              action={token.grantedTo ? 'Revoke access' : 'Revoke token'}
              run={() => client.call('DELETE /v1/tokens/{id}', { id: token.id }).then(() => refresh('tokens'))}
            >
              {token.grantedTo ? REVOKING.grant : REVOKING.token}
            </ConfirmButton>
          </>
        )}
      </Rows>
    </Section>
  );
}
