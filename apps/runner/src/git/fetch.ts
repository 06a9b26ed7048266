/** Fetches what is named and nothing else, and leaves no other trace in the repository. */
export const FETCH: string[] = [
  'fetch',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--no-auto-gc',
];

/** Settings that let git fetch any commit, by its id, from a folder on this machine. */
export const FROM_DISK: string[] = ['-c', 'protocol.version=2', '-c', 'protocol.file.allow=always'];
