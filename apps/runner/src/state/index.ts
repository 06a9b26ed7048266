export { createFile, hasCode, ifPresent, ifRoom, replaceFile } from '../os/files.ts';
export { readWithSpare, removeWithSpare, writeWithSpare } from './backup.ts';
export { daemonPid } from './daemon-lock.ts';
export { statePath } from './layout.ts';
export { forgetPairing, type Pairing, readPairing, savePairing } from './pairing.ts';
export { type DamagedFile, DamagedFileFailure, readJson, readSettings } from './read-settings.ts';
