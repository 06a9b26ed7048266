import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

const TIMED_OUT = 28;

export type Address = { url: string; headers?: Record<string, string> };

/** curl is the client of every contender. In a process of its own, it does not hold up the keys that are being timed. */
export async function download({ url, headers = {} }: Address, mostMs = 300_000) {
  const options = ['--disable', '--silent', '--fail', '--noproxy', '*', '--output', '/dev/null', '--header', '@-'];
  const limits = ['--max-time', (mostMs / 1000).toFixed(3), '--write-out', '%{size_download} %{time_total}'];
  const curl = spawn('curl', [...options, ...limits, url], { env: { PATH: process.env.PATH } });
  curl.stdin.end(Object.entries(headers).reduce((lines, [name, value]) => `${lines}${name}: ${value}\n`, ''));
  const [output, [code]] = await Promise.all([text(curl.stdout), once(curl, 'exit')]);
  if (code !== 0 && code !== TIMED_OUT) throw new Error(`curl exited with ${code} for ${url}.`);
  const [bytes, seconds] = output.split(' ').map(Number);
  return { bytes, seconds };
}

/** Downloads it over and over for that long, and gives the bytes that came. */
export async function keepDownloading(address: Address, ms: number): Promise<number> {
  const endAt = performance.now() + ms;
  let bytes = 0;
  // To curl, no time at all means no limit.
  while (endAt - performance.now() > 1) bytes += (await download(address, endAt - performance.now() + 1)).bytes;
  return bytes;
}
