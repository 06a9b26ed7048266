import { createHash } from 'node:crypto';

import { Service } from '@farhand/runner/service';

import { defaultHome } from '@farhand/runner/state';

/** A home has one service, which runs either the runner or all of `up`. */
export function serviceOf(home: string): Service {
  const suffix = home === defaultHome() ? '' : `-${createHash('sha256').update(home).digest('hex').slice(0, 8)}`;
  return new Service(`farhand${suffix}`);
}
