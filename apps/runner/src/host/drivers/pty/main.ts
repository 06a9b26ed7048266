import type { HostSpec } from '../../contract.ts';
import { runHost } from '../../run-host.ts';
import { PtyDriver } from './pty-driver.ts';

runHost((spec: HostSpec, notifier) => new PtyDriver(spec, notifier));
