import { CHAT_COMMANDS, type ChatApp } from '@farhand/protocol';
import type { Part } from '../../delivery/bots/chat-app.ts';

/** A slash command as it is typed in this app. Slack keeps every slash but ours for itself. */
export function asTypedIn(app: ChatApp, command: string): string {
  return app === 'slack' ? `/farhand ${command.slice(1)}` : command;
}

export function helpParts(app: ChatApp): Part[] {
  const lines = CHAT_COMMANDS.map(({ usage, summary }) => `${asTypedIn(app, usage)}\n    ${summary}`);
  return [{ style: 'own', text: lines.join('\n') }];
}
