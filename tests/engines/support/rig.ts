import { afterAll } from 'vitest';
import { type Stack, type StackOptions, startStack } from '../../support/stack.ts';
import { startTenant } from '../../support/tenant.ts';
import { type ModelServer, startModelServer } from './model-server.ts';
import type { Scratch } from './scratch.ts';

export interface RigOptions {
  script?: Parameters<typeof startModelServer>[0];
  scratch(settings: { modelUrl: string }): Scratch;
  /** The first is the scratch `cwd`, which the CLI trusts. */
  repos?: StackOptions['repos'];
  /** With this, even if it is empty, the suite has a server of its own. Without it, `stack` is only a tenant. */
  serverEnv?: StackOptions['serverEnv'];
}

/** Gives a `beforeAll` the means to start a model, a scratch home and a stack, which end with the enclosing suite. */
export function suiteRig(options: RigOptions): () => Promise<{ model: ModelServer; scratch: Scratch; stack: Stack }> {
  let model: ModelServer | undefined;
  let scratch: Scratch | undefined;
  let stack: Stack | undefined;
  afterAll(async () => {
    await stack?.close();
    await model?.close();
    scratch?.remove();
  });
  return async () => {
    model = await startModelServer(options.script);
    scratch = options.scratch({ modelUrl: model.url });
    const { cwd: path, env: runnerEnv } = scratch;
    const repos = options.repos?.map((repo, index) => (index === 0 ? { ...repo, path } : repo));
    const { serverEnv } = options;
    stack = await (serverEnv ? startStack({ runnerEnv, serverEnv, repos }) : startTenant({ runnerEnv, repos }));
    return { model, scratch, stack };
  };
}
