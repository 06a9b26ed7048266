// Kills its own process just as that is about to move a file to the path in FARHAND_TEST_DIE_AT_RENAME.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  if (String(to) === process.env.FARHAND_TEST_DIE_AT_RENAME) process.kill(process.pid, 'SIGKILL');
  renameSync(from, to);
};
syncBuiltinESMExports();
