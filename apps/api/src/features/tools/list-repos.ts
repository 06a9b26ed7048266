import { repoLabel } from '@farhand/protocol';
import { usable, visibleRepos, whyNoRepos } from '../../fleet/repos/find.ts';
import { connectivityOf } from '../../fleet/runners/connectivity.ts';
import { defineTool, type Tool } from './tool.ts';

export const listRepos: Tool = defineTool('list_repos', {
  async run(ctx) {
    const lines = usable(await visibleRepos(ctx)).map(
      (repo) => `${repoLabel(repo)}: ${repo.path}, ${repo.engine}, runner ${connectivityOf(ctx, repo.runner)}`,
    );
    return { ok: true, notices: [], text: lines.join('\n') || (await whyNoRepos(ctx)).message };
  },
});
