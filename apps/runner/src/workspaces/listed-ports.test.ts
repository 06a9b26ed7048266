import { expect, it } from 'vitest';
import { parsePorts } from './listed-ports.ts';

it.for(['3000,5432', ' 5432, 3000,\r\n', '3000 5432 3000', ':3000;:5432', 'http://localhost:3000/ 127.0.0.1:5432'])(
  'reads %j',
  (list) => {
    expect(parsePorts(list)).toEqual([3000, 5432]);
  },
);

it.for(['', ' , ', 'None'])('takes %j for none', (list) => {
  expect(parsePorts(list)).toBeUndefined();
});

it.for(['0', '65536', '-1', '80.5', '0x50', '1e3', 'http', '3000-3005', 'db:5432'])('refuses %s by name', (item) => {
  expect(() => parsePorts(`3000,${item}`)).toThrow(`"${item}" is no port.`);
});
