import type { FILE_METHODS, Handlers } from '@farhand/protocol';
import { Git } from '../git/git.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { findFiles, locateFiles } from './find.ts';
import { listFolder } from './list.ts';
import { readText } from './text.ts';
import { findWorkspaceRoot, type WorkspaceRoot } from './workspace-root.ts';

/** After this, the files nearest the top are searched, which is still within the console's deadline. */
const GIT_LIMIT_MS = 4000;

export function fileHandlers(registry: SessionRegistry): Handlers<typeof FILE_METHODS> {
  const gitIn = ({ root }: WorkspaceRoot): Git => new Git(root, registry.machine.env, GIT_LIMIT_MS);
  return {
    'files.list': async (params) => listFolder(await findWorkspaceRoot(registry, params), params),

    'files.text': async (params) => readText(await findWorkspaceRoot(registry, params), params.path),

    async 'files.find'(params) {
      const workspace = await findWorkspaceRoot(registry, params);
      return findFiles(workspace, gitIn(workspace), params.name);
    },

    async 'files.locate'(params) {
      const workspace = await findWorkspaceRoot(registry, params);
      return locateFiles(workspace, gitIn(workspace), params);
    },
  };
}
