import { existsSync } from 'node:fs';

export const IS_LINUX = process.platform === 'linux';

/** The bash that macOS ships is too old to know bracketed paste, so Homebrew's comes first there. */
export const BASH = (!IS_LINUX && ['/opt/homebrew/bin/bash', '/usr/local/bin/bash'].find(existsSync)) || '/bin/bash';
