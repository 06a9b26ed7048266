import { execFile, spawnSync } from 'node:child_process';

/** A start time is compared as text, so neither the language nor the time zone may change it. */
const OPTIONS = { env: { LC_ALL: 'C', TZ: 'UTC' }, timeout: 5000, maxBuffer: 2 ** 26, encoding: 'utf8' } as const;

/** Runs the programs, such as `ps`, through which macOS tells what Linux shows in /proc. Each gives the output. */
export interface SystemTools {
  run(program: string, args: string[]): Promise<string>;
  runBlocking(program: string, args: string[]): string;
}

export const systemTools: SystemTools = {
  run: (program, args) =>
    new Promise((resolve, reject) => {
      // They exit with 1 if they find nothing.
      execFile(program, args, OPTIONS, (error, stdout) =>
        error && error.code !== 1 ? reject(error) : resolve(stdout),
      );
    }),
  runBlocking(program, args) {
    const { stdout, error } = spawnSync(program, args, OPTIONS);
    if (error) throw error;
    return stdout;
  },
};
