import { existsSync } from 'node:fs';
import type { RepoSettings } from '@farhand/runner';
import type { Command } from 'commander';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print, table } from '../terminal/print.ts';

const GONE = '(gone; if it was moved, run `farhand repo add NEW_PATH --moved`)';

export function repoCommand(program: Command): void {
  const repo = program.command('repo').description('choose the folders that this machine offers');

  repo
    .command('add')
    .description('register a folder, or change its settings')
    .argument('<path>', 'the folder')
    .option('--name <name>', "its name (default: the folder's)")
    .option('--engine <engine>', 'its default engine (default: the first agent installed, else shell)')
    .option('--check <command>', 'the command that says whether work is done')
    .option('--setup <command>', 'the command that prepares a new worktree')
    .option('--mode <mode>', "the engine's permission mode (default: ask first)")
    .option('--modes <list>', 'other modes that a session may be started in, as plan,codex:workspace-write')
    .option('--models <list>', 'models that a session may be started with, as opus,sonnet')
    .option('--ports <list>', 'ports to preview and forward although no session listens on them, as 3000,5432')
    .option('--moved', 'point the repo of that name here, keeping its settings and history')
    .option('--json', 'print JSON')
    .action(async (path: string, options: JsonOption & Partial<RepoSettings> & { moved?: boolean }) => {
      const { addOrMoveRepo } = await import('../repos/add-or-move.ts');
      const { moved, ...added } = await addOrMoveRepo(openHome(), { ...options, path });
      const ports = options.ports === undefined ? '' : ` Its listed ports: ${added.ports?.join(', ') ?? 'none'}.`;
      const start = moved ? 'Its default engine is' : `Added ${added.name} (${added.path}), default engine`;
      print(options, added, oneLine(`${start} ${added.engine}.${ports}`));
    });

  repo
    .command('ls')
    .alias('list')
    .description("list this machine's repos")
    .option('--json', 'print JSON')
    .action(async (options: JsonOption) => {
      const { listRepos } = await import('@farhand/runner');
      const items = listRepos(openHome());
      const rows = items.map(({ name, engine, path }) => [name, engine, existsSync(path) ? path : `${path} ${GONE}`]);
      const empty = 'No repos yet. Add one with `farhand repo add PATH`.';
      print(options, { items, next: null }, rows.length ? table(['NAME', 'ENGINE', 'PATH'], rows) : empty);
    });

  repo
    .command('remove')
    .alias('rm')
    .description('stop offering a folder; its files stay')
    .argument('<repo>', 'its name or path')
    .action(async (nameOrPath: string) => {
      const { removeRepo } = await import('@farhand/runner');
      const { name, path } = removeRepo(openHome(), nameOrPath);
      console.log(oneLine(`Removed ${name}. The files in ${path} are untouched.`));
    });
}
