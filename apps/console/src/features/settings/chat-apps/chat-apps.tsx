import './chat-apps.css';
import { type Bot, CHAT_APP_LABELS, type ChatApp, type Me } from '@farhand/protocol';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useFresh } from '../../../api/use-fresh.ts';
import { useBots } from '../../../shared/account/use-bots.ts';
import { isAdmin } from '../../../shared/people/roles.ts';
import { Button } from '../../../ui/button.tsx';
import { Pending } from '../../../ui/empty.tsx';
import { Section } from '../section.tsx';
import { AccountRows } from './account-rows.tsx';
import { BotRows } from './bot-rows.tsx';
import { TokenForm } from './token-form.tsx';

type Props = { app: ChatApp; bot: Bot | undefined; fresh: boolean; mayManage: boolean };

function AppSection({ app, bot, fresh, mayManage }: Props): ReactNode {
  const label = CHAT_APP_LABELS[app];
  const [isEditing, setEditing] = useState(false);
  const form = mayManage && isEditing && <TokenForm app={app} bot={bot} onClose={() => setEditing(false)} />;
  return (
    <Section
      title={label}
      about={`Use the chat, get notifications and answer your agents in a ${label} direct message.`}
    >
      <div className="card chat-app">
        {bot ? (
          <BotRows key={bot.id} bot={bot} fresh={fresh} mayManage={mayManage} onReplace={() => setEditing(true)} />
        ) : (
          <div className="row">
            <p className="row-main row-note">
              This org has no {label} bot.{' '}
              {mayManage ? 'One works without a public address.' : 'Ask an admin to add one here.'}
            </p>
            {mayManage && !isEditing && (
              <Button icon={Plus} onClick={() => setEditing(true)}>
                Add a {label} bot
              </Button>
            )}
          </div>
        )}
        {form}
        {bot && <AccountRows key={`account ${bot.id}`} bot={bot} />}
      </div>
    </Section>
  );
}

export function ChatApps({ me }: { me: Me }): ReactNode {
  const bots = useBots();
  const fresh = useFresh(bots);
  if (!bots.data) return <Pending error={bots.error} />;
  return (Object.keys(CHAT_APP_LABELS) as ChatApp[]).map((app) => (
    <AppSection
      key={app}
      app={app}
      bot={bots.data.find((bot) => bot.app === app)}
      fresh={fresh}
      mayManage={isAdmin(me)}
    />
  ));
}
