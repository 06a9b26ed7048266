import type { Worktree } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { findRepo, REPO_HELP } from '../client/repo.ts';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print, table } from '../terminal/print.ts';

type Options = JsonOption & { repo?: string; discard?: boolean };

function row({ name, branch, inUse, unsaved, path }: Worktree): string[] {
  return [name, branch ?? '(detached)', [inUse && 'in use', unsaved].filter(Boolean).join(', ') || 'clean', path];
}

export function worktreeCommand(program: Command): void {
  const worktree = program.command('worktree').description('list and remove the worktrees that sessions were given');
  const command = (name: string, alias: string, description: string): Command =>
    worktree
      .command(name)
      .alias(alias)
      .description(description)
      .option('--repo <repo>', REPO_HELP)
      .option('--json', 'print JSON');

  command('ls', 'list', "list a repo's worktrees").action(async (options: Options) => {
    const client = signedInClient(openHome());
    const repo = await findRepo(client, options.repo);
    const items = await client.list('GET /v1/repos/{id}/worktrees', { id: repo.id });
    const empty = oneLine(`${repo.name} has no worktrees. Make one with \`farhand start --worktree\`.`);
    print(
      options,
      { items, next: null },
      items.length ? table(['NAME', 'BRANCH', 'STATE', 'PATH'], items.map(row)) : empty,
    );
  });

  command('remove', 'rm', 'remove a worktree; its branch stays')
    .argument('<name>', 'its name or branch')
    .option('--discard', 'remove it even with uncommitted work, which is lost')
    .action(async (name: string, options: Options) => {
      const client = signedInClient(openHome());
      const repo = await findRepo(client, options.repo);
      const discard = options.discard ? name : undefined;
      const removed = await client.call('POST /v1/repos/{id}/worktrees/remove', {
        id: repo.id,
        body: { name, discard },
      });
      print(
        options,
        removed,
        oneLine(`Removed ${removed.path}.${removed.branch ? ` The branch ${removed.branch} stays.` : ''}`),
      );
    });
}
