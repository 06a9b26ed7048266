import { beforeEach } from 'vitest';
import { openTenants } from '../tenant.ts';

beforeEach(({ onTestFailed }) => {
  onTestFailed(() => {
    for (const tenant of openTenants) tenant.printLogs();
  });
});
