import { repoLabel, type Session, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { openHome } from '../home.ts';
import { type JsonOption, print, table } from '../terminal/print.ts';

/** A session is called live only while its runner is online. */
function status({ state, endReason, connectivity, activity, watching, settingUp }: Session): string {
  if (state === 'ended') return `ended (${endReason})`;
  if (connectivity !== 'online') return `runner ${connectivity}`;
  if (watching) return 'watching';
  if (settingUp) return 'setting up';
  return state === 'live' && activity !== 'unknown' ? activity : state;
}

function row(session: Session): string[] {
  const { id, repoName, runnerName, engine, branch, title } = session;
  return [shortId(id), repoLabel({ name: repoName, runnerName }), engine, status(session), branch ?? '', title ?? ''];
}

export function lsCommand(program: Command): void {
  program
    .command('ls')
    .description('list your sessions')
    .option('-a, --all', 'include ended ones')
    .option('--json', 'print JSON')
    .action(async (options: JsonOption & { all?: boolean }) => {
      const sessions = await signedInClient(openHome()).list('GET /v1/sessions');
      const items = sessions.filter(({ state }) => options.all || state !== 'ended');
      const text = items.length
        ? table(['SESSION', 'REPO', 'ENGINE', 'STATUS', 'BRANCH', 'TITLE'], items.map(row))
        : 'No sessions. Start one in the console, or with `farhand send REPO TEXT`.';
      print(options, { items, next: null }, text);
    });
}
