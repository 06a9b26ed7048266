import { repoLabel, type Session, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { openHome } from '../home.ts';
import { percentUsed, statusOf } from '../sessions/words.ts';
import { type JsonOption, print, table } from '../terminal/print.ts';

const COLUMNS: Record<string, (session: Session) => string | null> = {
  SESSION: ({ id }) => shortId(id),
  REPO: ({ repoName: name, runnerName }) => repoLabel({ name, runnerName }),
  ENGINE: ({ engine }) => engine,
  STATUS: statusOf,
  BRANCH: ({ branch }) => branch,
  MODEL: ({ model }) => model,
  MODE: ({ mode }) => mode,
  CONTEXT: ({ context }) => context && percentUsed(context),
  TITLE: ({ title }) => title,
};

/** A column that is empty for all of them is left out. */
function tableOf(sessions: Session[]): string {
  const columns = Object.entries(COLUMNS).filter(([, cellOf]) => sessions.some(cellOf));
  const rows = sessions.map((session) => columns.map(([, cellOf]) => cellOf(session) ?? ''));
  return table(
    columns.map(([header]) => header),
    rows,
  );
}

export function lsCommand(program: Command): void {
  program
    .command('ls')
    .description('list your sessions')
    .option('-a, --all', 'include ended ones')
    .option('--json', 'print JSON')
    .action(async (options: JsonOption & { all?: boolean }) => {
      const query = { state: options.all ? undefined : 'live', limit: 1000 } as const;
      const items = await signedInClient(openHome()).list('GET /v1/sessions', { query });
      const text = items.length
        ? tableOf(items)
        : 'No sessions. Start one in the console, or with `farhand send REPO TEXT`.';
      print(options, { items, next: null }, text);
    });
}
