// Runs `farhand` as a shell would: by its link on the PATH, and under the `node` that its first line finds.
import { spawn } from 'node:child_process';

const farhand = spawn('farhand', process.argv.slice(2), { stdio: 'inherit' });
process.on('SIGTERM', () => farhand.kill());
farhand.on('exit', (code) => process.exit(code ?? 1));
