import type { AcpSpec } from '../../acp-contract.ts';
import { runHost } from '../../run-host.ts';
import { AcpDriver } from './acp-driver.ts';

runHost((spec: AcpSpec, notifier) => new AcpDriver(spec, notifier));
