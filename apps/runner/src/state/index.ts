export { daemonPid } from './daemon-lock.ts';
export { createFile, hasCode, ifPresent, replaceFile } from './files.ts';
export { statePath } from './layout.ts';
export { type Pairing, readPairing, savePairing } from './pairing.ts';
export { readSettings } from './read-settings.ts';
