import envPaths from 'env-paths';

/** Farhand's folder when FARHAND_HOME names no other. */
export function defaultHome(): string {
  return envPaths('farhand', { suffix: '' }).data;
}
