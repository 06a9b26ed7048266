import { Failure } from '@farhand/protocol';

export function runnerInUse(url: string | undefined): Failure {
  const remedy = 'Run `farhand runner stop` first, or set FARHAND_HOME to another folder to keep both.';
  return new Failure('conflict', `This machine's runner is running for ${url}. ${remedy}`);
}
