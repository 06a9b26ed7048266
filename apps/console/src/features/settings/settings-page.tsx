import './settings.css';
import type { Me } from '@farhand/protocol';
import { Link, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useMe } from '../../api/queries.ts';
import { NotFoundPage } from '../../shared/page/not-found.tsx';
import { Page } from '../../shared/page/page.tsx';
import { isAdmin } from '../../shared/people/roles.ts';
import { Account } from './account.tsx';
import { AuditLog } from './audit-log.tsx';
import { ChatApps } from './chat-apps/chat-apps.tsx';
import { Members } from './members.tsx';
import { OrgSettings } from './org-settings.tsx';
import { Tokens } from './tokens.tsx';
import { Webhooks } from './webhooks/webhooks.tsx';

type Tab = { tab: string; label: string; Body(props: { me: Me }): ReactNode; forAdmins?: boolean };

const TABS: Tab[] = [
  { tab: 'account', label: 'Account', Body: Account },
  { tab: 'tokens', label: 'Tokens', Body: Tokens },
  { tab: 'chat-apps', label: 'Chat apps', Body: ChatApps },
  { tab: 'webhooks', label: 'Webhooks', Body: Webhooks },
  { tab: 'members', label: 'Members', Body: Members },
  { tab: 'org', label: 'Org', Body: OrgSettings, forAdmins: true },
  { tab: 'audit', label: 'Audit log', Body: AuditLog, forAdmins: true },
];

export function SettingsPage(): ReactNode {
  const params = useParams({ from: '/shell/settings/$tab' });
  const me = useMe().data;
  if (!me) return null;
  const tabs = TABS.filter(({ forAdmins }) => !forAdmins || isAdmin(me));
  const Body = tabs.find(({ tab }) => tab === params.tab)?.Body ?? NotFoundPage;
  return (
    <Page title="Settings">
      <nav className="settings-tabs" aria-label="Settings">
        {tabs.map(({ tab, label }) => (
          <Link key={tab} to="/settings/$tab" params={{ tab }}>
            {label}
          </Link>
        ))}
      </nav>
      <div className="scroll">
        <div className="column settings">
          <Body me={me} />
        </div>
      </div>
    </Page>
  );
}
