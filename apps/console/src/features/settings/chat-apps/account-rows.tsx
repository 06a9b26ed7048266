import { type Bot, CHAT_APP_LABELS, type LinkCode, type LinkedAccount, type LinkRequest } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { CircleUser, ExternalLink } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client, failedWith } from '../../../api/client.ts';
import { refresh } from '../../../api/query-client.ts';
import { useClock } from '../../../lib/clock.ts';
import { Moment } from '../../../ui/age.tsx';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/callout.tsx';
import { Command } from '../../../ui/command.tsx';
import { Confirm } from '../../../ui/confirm.tsx';
import { Status } from '../../../ui/status.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { dayOf } from '../section.tsx';
import { ProblemNote, problemWords } from './problem.tsx';

function OpenBot({ bot, url = bot.url }: { bot: Bot; url?: string }): ReactNode {
  return (
    <a className="button" data-look="plain" href={url} target="_blank" rel="noreferrer">
      <ExternalLink /> Open in {CHAT_APP_LABELS[bot.app]}
    </a>
  );
}

/** A browser whose time zone the server does not know can still link. */
function createCode(id: string): Promise<LinkCode> {
  const post = (body: LinkRequest): Promise<LinkCode> => client.call('POST /v1/bots/{id}/link', { id, body });
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return post({ timeZone }).catch((error: Error) =>
    failedWith(error, 'invalid_request') && error.message.startsWith('timeZone') ? post({}) : Promise.reject(error),
  );
}

function Code({ bot, link }: { bot: Bot; link: LinkCode }): ReactNode {
  if (useClock((now) => now > Date.parse(link.expiresAt)))
    return <p className="chat-app-note hint">That code has expired. Get a new one.</p>;
  return (
    <div className="link-code" role="status">
      <p>Send this code to {bot.name} in a direct message. Whoever sends it acts as you, so keep it to yourself.</p>
      <Command>{link.code}</Command>
      <OpenBot bot={bot} url={link.url} />
      <p className="hint">
        It works once, until <Moment at={link.expiresAt} />. This page will show when you are linked.
      </p>
    </div>
  );
}

function Unlinked({ bot }: { bot: Bot }): ReactNode {
  const code = useAction({ mutationFn: () => createCode(bot.id) });
  return (
    <>
      <div className="row">
        <CircleUser />
        <div className="row-main">
          <strong>Your account</strong>
          <span>Not linked</span>
        </div>
        <Button look={code.data ? 'plain' : 'primary'} disabled={code.isPending} onClick={() => code.mutate()}>
          {code.data ? 'Get a new code' : 'Link my account'}
        </Button>
      </div>
      <ErrorNote error={code.error} />
      {code.data && <Code bot={bot} link={code.data} />}
    </>
  );
}

function Linked({ bot, account }: { bot: Bot; account: LinkedAccount }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const status = account.problem && problemWords(account.problem);
  return (
    <>
      <div className="row">
        <CircleUser />
        <div className="row-main">
          <strong className="clip">{account.name}</strong>
          <span>Your account, linked {dayOf(account.createdAt)}</span>
        </div>
        {status && <Status tone={status.tone}>{status.label}</Status>}
        <div className="chat-app-actions">
          <OpenBot bot={bot} />
          {account.chatId && (
            <Link className="button" data-look="plain" to="/chats/$chatId" params={{ chatId: account.chatId }}>
              View chat
            </Link>
          )}
          <Button onClick={() => setAsking(true)}>Unlink</Button>
        </div>
      </div>
      <ProblemNote problem={account.problem} />
      <p className="chat-app-note hint">
        Choose what it sends you in{' '}
        <Link className="link" to="/notifications">
          Notifications
        </Link>
        .
      </p>
      {isAsking && (
        <Confirm
          title={`Unlink ${account.name}?`}
          action="Unlink account"
          run={() => client.call('DELETE /v1/bots/{id}/link', { id: bot.id }).then(() => refresh('bots'))}
          onClose={() => setAsking(false)}
        >
          The bot stops notifying you, and no longer acts for that account. Your chat stays in the console.
        </Confirm>
      )}
    </>
  );
}

/** This person's own account in the bot's app. */
export function AccountRows({ bot }: { bot: Bot }): ReactNode {
  return bot.account ? <Linked bot={bot} account={bot.account} /> : <Unlinked bot={bot} />;
}
