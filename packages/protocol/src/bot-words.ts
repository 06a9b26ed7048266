// Apart from the schemas, so that the console can use these without loading zod.
import type { ChatApp } from './bots.ts';

export const CHAT_APP_LABELS: Record<ChatApp, string> = { slack: 'Slack', telegram: 'Telegram' };

const description = 'Drive your coding agents from a direct message';

/** What an admin pastes to make the org's Slack app. It asks for direct messages, and for nothing in any channel. */
export const SLACK_MANIFEST = {
  display_information: { name: 'Farhand', description },
  features: {
    app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
    bot_user: { display_name: 'Farhand', always_online: true },
    slash_commands: [{ command: '/farhand', description, usage_hint: 'help', should_escape: true }],
  },
  oauth_config: { scopes: { bot: ['chat:write', 'commands', 'im:history', 'im:read', 'users:read'] } },
  settings: {
    event_subscriptions: { bot_events: ['message.im', 'tokens_revoked', 'app_uninstalled'] },
    interactivity: { is_enabled: true },
    socket_mode_enabled: true,
  },
};
