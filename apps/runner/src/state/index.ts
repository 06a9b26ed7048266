export { SESSION_VARIABLE } from '../os/end-tree.ts';
export { createFile, hasCode, ifPresent, replaceFile, unlessDiskFull } from '../os/files.ts';
export { readWithBackup, removeWithBackup, writeWithBackup } from './backup.ts';
export { daemonPid } from './daemon-lock.ts';
export { defaultHome } from './default-home.ts';
export { statePath } from './layout.ts';
export { forgetPairing, type Pairing, readPairing, savePairing } from './pairing.ts';
export { type DamagedFile, DamagedFileFailure, readJson, readSettings } from './read-settings.ts';
export { noteServerAddresses } from './server-addresses.ts';
