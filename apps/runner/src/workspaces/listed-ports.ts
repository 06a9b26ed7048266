import { Failure, PortNumber, typedPort } from '@farhand/protocol';

/** Reads the value of `--ports`. Undefined if it names none. */
export function parsePorts(list: string): number[] | undefined {
  if (list.trim().toLowerCase() === 'none') return undefined;
  const typed = list.split(/[\s,;]+/).filter(Boolean);
  const ports = typed.map((item) => {
    const { data } = PortNumber.safeParse(typedPort(item));
    if (data) return data;
    throw new Failure(
      'invalid_request',
      `"${item}" is no port. List numbers from 1 to 65535, as in --ports 3000,5432.`,
    );
  });
  return ports.length > 0 ? [...new Set(ports)].sort((a, b) => a - b) : undefined;
}
