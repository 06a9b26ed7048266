import '../../../shared/machines/machines.css';
import { type Bot, type ChatApp, SLACK_MANIFEST } from '@farhand/protocol';
import { type ReactNode, useRef } from 'react';
import { client } from '../../../api/client.ts';
import { queryClient } from '../../../api/query-client.ts';
import { counted } from '../../../lib/counted.ts';
import { Button } from '../../../ui/button.tsx';
import { Callout, ErrorNote } from '../../../ui/callout.tsx';
import { CopyButton } from '../../../ui/command.tsx';
import { Field, PlainForm, type Values } from '../../../ui/form.tsx';
import { useAction } from '../../../ui/use-action.ts';

/** Not a password field, which a browser would fill with the person's own password. */
const TOKEN = { autoComplete: 'off', autoCapitalize: 'none', autoCorrect: 'off', spellCheck: false };

function OutsideLink({ to }: { to: string }): ReactNode {
  return (
    <a className="link" href={`https://${to}`} target="_blank" rel="noreferrer">
      {to}
    </a>
  );
}

function Manifest(): ReactNode {
  const code = useRef<HTMLPreElement>(null);
  return (
    <div className="command slack-manifest">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre ref={code} tabIndex={0}>
        {JSON.stringify(SLACK_MANIFEST, null, 2)}
      </pre>
      <CopyButton source={code} />
    </div>
  );
}

function SlackSteps({ isNew }: { isNew: boolean }): ReactNode {
  return (
    <ol className="steps">
      {isNew ? (
        <li>
          At <OutsideLink to="api.slack.com/apps" />, choose <b>Create New App</b> and <b>From a manifest</b>. Pick your
          workspace, and paste this.
          <Manifest />
        </li>
      ) : (
        <li>
          Open your app at <OutsideLink to="api.slack.com/apps" />.
        </li>
      )}
      <li>
        Under <b>Basic Information</b>, generate an app-level token with the scope <code>connections:write</code>.
        <Field label="App-level token" name="appToken" placeholder="xapp-…" {...TOKEN} />
      </li>
      <li>
        Under <b>Install App</b>, install it to your workspace, and copy the <b>Bot User OAuth Token</b>.
        <Field label="Bot token" name="botToken" placeholder="xoxb-…" {...TOKEN} />
      </li>
    </ol>
  );
}

function TelegramSteps({ isNew }: { isNew: boolean }): ReactNode {
  return (
    <ol className="steps">
      <li>
        Open <OutsideLink to="t.me/BotFather" />, send <code>{isNew ? '/newbot' : '/token'}</code>, and{' '}
        {isNew ? 'give the bot a name and a username' : 'pick your bot'}.
      </li>
      <li>
        Copy the token from its answer. No other program may use this bot.
        <Field label="Bot token" name="botToken" placeholder="123456789:AA…" {...TOKEN} />
      </li>
    </ol>
  );
}

/** Adds the org's bot, or gives `bot` new tokens. */
export function TokenForm({ app, bot, onClose }: { app: ChatApp; bot: Bot | undefined; onClose(): void }): ReactNode {
  const save = useAction({
    async mutationFn(form: HTMLFormElement) {
      const { botToken = '', appToken = '' } = Object.fromEntries(new FormData(form)) as Values;
      await client.call('POST /v1/bots', { body: app === 'slack' ? { app, botToken, appToken } : { app, botToken } });
      await queryClient.invalidateQueries({ queryKey: ['bots'] });
    },
    onSuccess: onClose,
  });
  const Steps = app === 'slack' ? SlackSteps : TelegramSteps;
  return (
    <PlainForm className="token-form" onSend={save.mutate}>
      {bot && bot.linked > 0 && (
        <Callout tone="warn" role="note">
          <p>
            New tokens for {bot.name} keep every link. Those of a different bot drop{' '}
            {counted(bot.linked, 'linked account')}, and each person must link again.
          </p>
        </Callout>
      )}
      <Steps isNew={!bot} />
      <ErrorNote error={save.error} />
      <footer>
        <p className="hint">Tokens are stored encrypted, and are never shown again.</p>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look="primary" disabled={save.isPending}>
          {save.isPending ? 'Testing…' : 'Test and save'}
        </Button>
      </footer>
    </PlainForm>
  );
}
