import type { Account, AskingClient, ConsentAnswer } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { Eye, ShieldAlert, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { getAccount } from '../../api/queries.ts';
import { READ_ONCE, RETRY_MS, refresh } from '../../api/query-client.ts';
import { windowIdentity } from '../../api/window-identity.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Choice } from '../../ui/choice.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Select } from '../../ui/form.tsx';
import { useAction } from '../../ui/use-action.ts';
import { SignInPage } from './sign-in-page.tsx';
import { StandalonePage } from './standalone-page.tsx';

type Access = 'drive' | 'read';

const ACCESS_OPTIONS = [
  { value: 'drive' as const, label: 'Read and drive', icon: SquareTerminal },
  { value: 'read' as const, label: 'Read-only', icon: Eye },
];
const MEANS: Record<Access, string> = {
  drive: 'It can read your sessions and files, start agents, and run commands on your machines.',
  read: 'It can read your sessions, their screens and their changes. It can start and change nothing.',
};

type Props = { request: string; account: Account };

/** The server refuses these if someone else has signed in since. */
const asShown = ({ user }: Account): Record<string, string> => ({ 'farhand-user': user.id });

function Decision({ request, account, asking }: Props & { asking: AskingClient }): ReactNode {
  const { user, orgs } = account;
  const [orgId, setOrgId] = useState(() => (orgs.find(({ id }) => id === windowIdentity().org) ?? orgs[0])?.id);
  const [chosenAccess, setAccess] = useState<Access>('drive');
  // An org that has gone is never replaced by another without the person choosing it.
  const org = orgs.find(({ id }) => id === orgId);
  const access = org?.role === 'viewer' ? 'read' : chosenAccess;
  const answer = useAction({
    mutationFn: (allow: ConsentAnswer['allow']) =>
      client.call('POST /v1/consents', { body: { request, allow }, headers: asShown(account) }),
    onSuccess: ({ url }) => location.replace(url),
    onError: () => refresh('me'),
  });

  // An app's own scheme opens that app, and leaves this page where it is.
  if (answer.isSuccess) {
    return (
      <StandalonePage title={`${asking.name} was ${answer.variables ? 'allowed' : 'denied'}`}>
        <p>You can go back to it.</p>
      </StandalonePage>
    );
  }
  const choosesOrg = orgs.some(({ id }) => id !== orgId);
  return (
    <StandalonePage title={`Connect ${asking.name}?`}>
      <p>
        It would act as <strong>{user.email}</strong>
        {org && (
          <>
            {' '}
            in <strong>{org.name}</strong>
          </>
        )}
        .
      </p>
      <Callout tone="warn" role="note" icon={ShieldAlert} title={`Access goes to ${asking.returnsTo}`}>
        <p>
          {asking.isLocal && 'That is a program on this device. '}
          An app can call itself anything. Allow it only if you just added Farhand there yourself.
        </p>
      </Callout>
      {choosesOrg && (
        <Select
          label="Org"
          value={org?.id ?? ''}
          options={{ ...(!org && { '': 'Choose one' }), ...Object.fromEntries(orgs.map(({ id, name }) => [id, name])) }}
          onChange={(event) => setOrgId(event.target.value)}
        />
      )}
      {org && org.role !== 'viewer' && (
        <Choice<Access> label="Access" options={ACCESS_OPTIONS} value={access} onChange={setAccess} />
      )}
      {org && <p>{MEANS[access]} You can revoke this under Settings, Tokens.</p>}
      {orgs.length === 0 && <p>You are in no org, so there is nothing to connect it to. Ask an admin to invite you.</p>}
      <ErrorNote error={answer.error} />
      <Button
        look="primary"
        disabled={!org || answer.isPending}
        onClick={() => org && answer.mutate({ orgId: org.id, readOnly: access === 'read' })}
      >
        Allow
      </Button>
      <Button disabled={answer.isPending} onClick={() => answer.mutate(undefined)}>
        Deny
      </Button>
    </StandalonePage>
  );
}

function Request({ request, account }: Props): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ['consent', request],
    queryFn: () => client.call('POST /v1/consents/preview', { body: { request }, headers: asShown(account) }),
    ...READ_ONCE,
  });
  if (data) return <Decision request={request} account={account} asking={data} />;
  if (!error) return <Pending />;
  return (
    <StandalonePage title="This app cannot be connected">
      <ErrorNote error={error} />
      <Button onClick={() => refetch()}>Try again</Button>
      <Link to="/inbox" className="button" data-look="quiet">
        Go to Farhand
      </Link>
    </StandalonePage>
  );
}

/** Where an MCP client sends its person, to be allowed or denied. */
export function ConsentPage(): ReactNode {
  const { request } = useParams({ from: '/consent/$request' });
  // It is polled while signed out too, since a sign-in link opens in a tab of its own.
  const { data: account, error } = useQuery({
    queryKey: ['me', 'account'],
    queryFn: getAccount,
    refetchInterval: RETRY_MS,
  });
  if (account === undefined) return <Pending error={error} />;
  if (account === null) return <SignInPage />;
  return <Request key={account.user.id} request={request} account={account} />;
}
