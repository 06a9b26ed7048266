import { type Bot, CHAT_APP_LABELS } from '@farhand/protocol';
import { Bot as BotIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../../api/client.ts';
import { refresh } from '../../../api/query-client.ts';
import { counted } from '../../../lib/counted.ts';
import { Age } from '../../../ui/age.tsx';
import { Button } from '../../../ui/button.tsx';
import { ErrorNote } from '../../../ui/callout.tsx';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { Status, type StatusWords, UNKNOWN_STATUS } from '../../../ui/status.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { ProblemNote, problemWords } from './problem.tsx';

function statusOf({ problem, connected }: Bot): StatusWords {
  if (problem) return problemWords(problem);
  return connected ? { tone: 'good', label: 'Connected' } : { tone: 'busy', label: 'Connecting' };
}

type Props = { bot: Bot; fresh: boolean; mayManage: boolean; onReplace(): void };

/** The bot and its state, with an admin's controls. */
export function BotRows({ bot, fresh, mayManage, onReplace }: Props): ReactNode {
  const { id } = bot;
  const { tone, label } = fresh ? statusOf(bot) : UNKNOWN_STATUS;
  const test = useAction({
    mutationFn: () => client.call('POST /v1/bots/{id}/test', { id }),
    onSettled: () => refresh('bots'),
  });
  const links = counted(bot.linked, 'linked account');
  return (
    <>
      <div className="row">
        <BotIcon />
        <div className="row-main">
          <strong className="clip">{bot.name}</strong>
          <span>{links}</span>
        </div>
        <Status tone={tone}>{label}</Status>
        {mayManage && (
          <div className="chat-app-actions">
            <Button disabled={test.isPending} onClick={() => test.mutate()}>
              Test
            </Button>
            <Button onClick={onReplace}>Replace tokens</Button>
            <ConfirmButton
              label={`Remove the ${CHAT_APP_LABELS[bot.app]} bot`}
              action="Remove bot"
              run={() => client.call('DELETE /v1/bots/{id}', { id }).then(() => refresh('bots'))}
            >
              {`Farhand forgets its tokens${bot.linked ? `, and ${links}` : ''}. Everyone’s chats stay in the console.`}
            </ConfirmButton>
          </div>
        )}
      </div>
      <ProblemNote problem={bot.problem} />
      {bot.problem?.kind === 'revoked' && !mayManage && (
        <p className="chat-app-note hint">Ask an admin to replace its tokens here.</p>
      )}
      <ErrorNote error={test.error} />
      {test.isSuccess && !test.data.problem && !bot.problem && (
        <small className="chat-app-note" role="status" data-tone="good">
          The test passed <Age at={test.submittedAt} />.
        </small>
      )}
    </>
  );
}
