import type { Environment } from '../os/child.ts';
import type { Runtime } from './runtime.ts';

/** Where the daemon keeps its state, and what it starts programs with. */
export interface Machine {
  home: string;
  runtime: Runtime;
  env: Environment;
}
