import type { Address } from '@farhand/client';
import type { AuditAction } from '@farhand/protocol';
import { type ChangeEvent, type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useMembers, usePaged } from '../../api/queries.ts';
import { Field, Select } from '../../ui/form.tsx';
import { More } from '../../ui/more.tsx';
import { Rows } from '../../ui/rows.tsx';
import { describeEntry } from './audit-words.ts';
import { DownloadLink, Section } from './section.tsx';

const ACTIONS: Record<AuditAction, string> = {
  sign_in: 'Signed in',
  'password.set': 'Set a password',
  'password.reset': 'Reset a password',
  'token.created': 'Made a token',
  'token.revoked': 'Revoked a token',
  'webhook.created': 'Made a webhook',
  'webhook.changed': 'Changed a webhook',
  'webhook.deleted': 'Deleted a webhook',
  'member.invited': 'Made an invitation',
  'invitation.withdrawn': 'Withdrew an invitation',
  'member.added': 'Added a member',
  'member.role_changed': 'Changed a role',
  'member.removed': 'Removed a member',
  'member.erased': "Deleted a former member's data",
  'runner.paired': 'Paired a machine',
  'runner.revoked': 'Revoked a machine',
  'runner.removed': 'Removed a machine',
  'repo.added': 'Added a repo',
  'repo.moved': 'Pointed a repo at its new folder',
  'repo.clone_started': 'Started a clone',
  'session.launched': 'Started a session',
  'session.watched': 'Watched a conversation',
  'session.stopped': 'Stopped a session',
  'session.deleted': 'Deleted a session',
  'session.exported': 'Exported a session',
  'worktree.removed': 'Removed a worktree',
  'session.interrupted': 'Interrupted a turn',
  'session.steered': 'Changed a model or a mode',
  'message.sent': 'Sent a message',
  'terminal.controlled': 'Typed in a terminal',
  'attachment.sent': 'Attached a file',
  'preview.opened': 'Opened a preview',
  'port.forwarded': 'Forwarded a port',
  'changes.committed': 'Committed changes',
  'changes.pushed': 'Pushed a branch',
  'changes.restored': 'Put files back',
  'changes.updated': 'Updated from the base branch',
  'changes.merged': 'Merged into the base branch',
  'pull_request.opened': 'Opened a pull request',
  'run.started': 'Started a run',
  'schedule.created': 'Made a schedule',
  'schedule.changed': 'Changed a schedule',
  'schedule.paused': 'Paused a schedule',
  'schedule.resumed': 'Resumed a schedule',
  'schedule.run': 'Ran a schedule by hand',
  'schedule.deleted': 'Deleted a schedule',
  'ask.answered': 'Answered an ask',
  'share.granted': 'Shared',
  'share.revoked': 'Took a share back',
  'bot.saved': "Saved a bot's tokens",
  'bot.removed': 'Removed a bot',
  'bot.linked': 'Linked a chat app account',
  'bot.unlinked': 'Unlinked a chat app account',
  'org.changed': 'Changed the org',
  'org.exported': 'Exported the org',
};
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** A time of the given day, in the reader's zone. */
function instant(day: string, time: string): string | undefined {
  return new Date(`${day}T${time}`).toJSON() ?? undefined;
}

export function AuditLog(): ReactNode {
  const [chosen, setChosen] = useState({ action: '', actorId: '', since: '', until: '' });
  const filter: Address<'GET /v1/audit/export'>['query'] = {
    action: (chosen.action as AuditAction) || undefined,
    actorId: chosen.actorId || undefined,
    since: instant(chosen.since, '00:00'),
    until: instant(chosen.until, '24:00'),
  };
  const entries = usePaged(['audit', JSON.stringify(filter)], (api, page) =>
    api.call('GET /v1/audit', { query: { ...page, ...filter } }),
  );
  const people = Object.fromEntries(useMembers().data?.map(({ id, name }) => [id, name]) ?? []);
  const onChange = ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>): void =>
    setChosen({ ...chosen, [target.name]: target.value });

  return (
    <Section
      title="Audit log"
      about="Who did what, newest first. It holds no text of a message, an answer or a screen."
    >
      <div className="form">
        <Select label="Action" name="action" options={{ '': 'Any', ...ACTIONS }} onChange={onChange} />
        <Select label="Person" name="actorId" options={{ '': 'Anyone', ...people }} onChange={onChange} />
        <Field label="From" name="since" type="date" required={false} onChange={onChange} />
        <Field label="To" name="until" type="date" required={false} onChange={onChange} />
        <DownloadLink url={client.urlOf('GET /v1/audit/export', { query: filter })}>Export</DownloadLink>
      </div>
      <Rows query={entries} none="Nothing matches. Widen the filters.">
        {(entry) => (
          <>
            <div className="row-main">
              <strong>{ACTIONS[entry.action] ?? entry.action}</strong>
              <span className="text">{describeEntry(entry)}</span>
            </div>
            <time dateTime={entry.createdAt}>{WHEN.format(new Date(entry.createdAt))}</time>
          </>
        )}
      </Rows>
      <More query={entries} />
    </Section>
  );
}
