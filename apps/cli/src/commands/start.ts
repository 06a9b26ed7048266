import { type StartSession, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { findRepo, REPO_HELP } from '../client/repo.ts';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

type Options = JsonOption &
  Pick<StartSession, 'engine' | 'model' | 'mode'> & { repo?: string; worktree?: boolean; branch?: string };

export function startCommand(program: Command): void {
  program
    .command('start')
    .description('start a session in the background, on any of your machines')
    .argument('[prompt...]', 'its first message')
    .option('--repo <repo>', REPO_HELP)
    .option('--engine <engine>', "its engine (default: the repo's)")
    .option('-w, --worktree', 'work in a new git worktree, on a new branch')
    .option('-b, --branch <name>', 'the same, with a name for the branch')
    .option('--model <model>', 'one of the models that the repo allows')
    .option('--mode <mode>', 'one of the permission modes that the repo allows')
    .option('--json', 'print JSON')
    .action(async (words: string[], options: Options) => {
      const client = signedInClient(openHome());
      const { engine, model, mode } = options;
      const body = {
        repoId: (await findRepo(client, options.repo)).id,
        prompt: words.join(' ') || undefined,
        worktree: options.branch ?? options.worktree,
        engine,
        model,
        mode,
      };
      const session = await client.call('POST /v1/sessions', { body });
      const lines = [
        `Session ${shortId(session.id)}: ${client.url}/sessions/${session.id}`,
        `In ${session.repoName} on ${session.runnerName}.`,
        ...(session.worktree ? [`On the branch ${session.branch}, in ${session.cwd}`] : []),
        ...(session.settingUp ? ['The setup command is still running. The engine starts after it.'] : []),
      ];
      print(options, session, lines.map(oneLine).join('\n'));
    });
}
