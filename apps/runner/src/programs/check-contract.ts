/** Reaches a check's process on its standard input, once the daemon has recorded that process. */
export interface CheckSpec {
  id: string;
  command: string;
  cwd: string;
  env: Record<string, string>;
  /** Where its `CheckResult` goes. */
  resultFile: string;
}

/** `failure` says why the command could not be started. */
export type CheckResult = { id: string } & (
  | { command: string; exitCode: number | null; output: string }
  | { failure: string }
);
